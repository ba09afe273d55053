package io.belfry.api.sns;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.broker.mobile.DeviceArn;
import io.belfry.common.wire.Result;
import io.vertx.core.Future;

final class DeleteEndpoint implements Action {

    @Override
    public Future<Result> handle(Call call) {
        DeviceArn arn = PushCalls.device(call, "EndpointArn");
        return PushCalls.tell(
                call, arn.application(), Result.NONE, mobile -> mobile.devices().delete(arn));
    }
}
