package io.belfry.api.sns;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.broker.mobile.Device;
import io.belfry.broker.mobile.DeviceArn;
import io.belfry.common.wire.Result;
import io.vertx.core.Future;

final class GetEndpointAttributes implements Action {

    @Override
    public Future<Result> handle(Call call) {
        DeviceArn arn = PushCalls.device(call, "EndpointArn");
        return PushCalls.ask(call, arn.application(), mobile -> {
            Device device = mobile.devices().get(arn);
            return out -> out.textMap(Sns.ATTRIBUTES, device.attributes());
        });
    }
}
