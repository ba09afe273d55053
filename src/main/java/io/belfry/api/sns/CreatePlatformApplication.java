package io.belfry.api.sns;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.broker.mobile.ApplicationArn;
import io.belfry.common.wire.Result;
import io.vertx.core.Future;
import java.util.Map;

final class CreatePlatformApplication implements Action {

    @Override
    public Future<Result> handle(Call call) {
        ApplicationArn arn = ApplicationArn.of(
                call.caller(), Sns.required(call.params(), "Platform"), Sns.required(call.params(), "Name"));
        call.permit().require(arn.arn());
        Map<String, String> attributes = PushCalls.requiredAttributes(call, Sns.ATTRIBUTES);
        Result answer = out -> out.text("PlatformApplicationArn", arn.toString());
        return PushCalls.tell(call, arn, answer, mobile -> {
            if (mobile.applications().find(arn) == null) {
                call.links().requireForAttributes(arn.arn(), Map.of(), attributes);
            }
            mobile.applications().create(arn, attributes);
        });
    }
}
