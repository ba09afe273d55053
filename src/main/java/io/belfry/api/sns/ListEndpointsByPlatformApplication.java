package io.belfry.api.sns;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.api.Page;
import io.belfry.broker.mobile.ApplicationArn;
import io.belfry.broker.mobile.Device;
import io.belfry.broker.mobile.DeviceArn;
import io.belfry.common.wire.ListField;
import io.belfry.common.wire.Result;
import io.vertx.core.Future;

final class ListEndpointsByPlatformApplication implements Action {
    private static final ListField ENDPOINTS = ListField.nested("Endpoints");

    @Override
    public Future<Result> handle(Call call) {
        ApplicationArn arn = PushCalls.application(call);
        Cursor cursor = Cursor.read(call, "NextToken", arn + "/", Sns.PAGE_SIZE);
        return PushCalls.ask(call, arn, mobile -> {
            Page<Device> page = cursor.page(
                    (from, limit) -> mobile.devices().list(arn, from, limit),
                    device -> device.id().toString());
            return out -> {
                out.structs(ENDPOINTS, page.items(), (row, device) -> {
                    row.text("EndpointArn", new DeviceArn(arn, device.id()).toString());
                    row.textMap(Sns.ATTRIBUTES, device.attributes());
                });
                out.text("NextToken", page.nextToken());
            };
        });
    }
}
