package io.belfry.api.sns;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.broker.mobile.Application;
import io.belfry.broker.mobile.ApplicationArn;
import io.belfry.common.wire.Result;
import io.vertx.core.Future;

final class GetPlatformApplicationAttributes implements Action {

    @Override
    public Future<Result> handle(Call call) {
        ApplicationArn arn = PushCalls.application(call);
        return PushCalls.ask(call, arn, mobile -> {
            Application application = mobile.applications().require(arn);
            return out -> out.textMap(Sns.ATTRIBUTES, application.attributes());
        });
    }
}
