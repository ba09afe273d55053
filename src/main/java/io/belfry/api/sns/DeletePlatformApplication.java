package io.belfry.api.sns;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.broker.mobile.ApplicationArn;
import io.belfry.common.wire.Result;
import io.vertx.core.Future;

final class DeletePlatformApplication implements Action {

    @Override
    public Future<Result> handle(Call call) {
        ApplicationArn arn = PushCalls.application(call);
        return PushCalls.tell(
                call, arn, Result.NONE, mobile -> mobile.applications().delete(arn));
    }
}
