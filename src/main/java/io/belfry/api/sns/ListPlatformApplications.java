package io.belfry.api.sns;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.api.Page;
import io.belfry.broker.mobile.Application;
import io.belfry.broker.mobile.ApplicationArn;
import io.belfry.common.wire.ListField;
import io.belfry.common.wire.Result;
import io.vertx.core.Future;

final class ListPlatformApplications implements Action {
    private static final ListField APPLICATIONS = ListField.nested("PlatformApplications");

    @Override
    public Future<Result> handle(Call call) {
        String prefix = ApplicationArn.prefixFor(call.caller());
        Cursor cursor = Cursor.read(call, "NextToken", prefix, Sns.PAGE_SIZE);
        return call.shards().ask(SmsCalls.home(call), state -> {
            Page<Application> page = cursor.page(
                    (from, limit) -> state.mobile().applications().list(prefix, from, limit),
                    application -> application.arn().toString().substring(prefix.length()));
            return out -> {
                out.structs(APPLICATIONS, page.items(), (row, application) -> {
                    row.text("PlatformApplicationArn", application.arn().toString());
                    row.textMap(Sns.ATTRIBUTES, application.attributes());
                });
                out.text("NextToken", page.nextToken());
            };
        });
    }
}
