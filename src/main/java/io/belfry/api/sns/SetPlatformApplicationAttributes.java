package io.belfry.api.sns;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.broker.mobile.ApplicationArn;
import io.belfry.common.wire.Result;
import io.vertx.core.Future;
import java.util.Map;

final class SetPlatformApplicationAttributes implements Action {

    @Override
    public Future<Result> handle(Call call) {
        ApplicationArn arn = PushCalls.application(call);
        Map<String, String> attributes = PushCalls.requiredAttributes(call, Sns.ATTRIBUTES);
        return PushCalls.tell(call, arn, Result.NONE, mobile -> {
            call.links()
                    .requireForAttributes(
                            arn.arn(), mobile.applications().require(arn).attributes(), attributes);
            mobile.applications().configure(arn, attributes);
        });
    }
}
