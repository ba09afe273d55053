package io.belfry.api.kms;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.common.wire.Result;
import io.vertx.core.Future;

final class UpdateKeyDescription implements Action {
    @Override
    public Future<Result> handle(Call call) {
        String description = Kms.description(Kms.required(call.params(), "Description"));
        return Kms.changeLiving(call, (key, context) -> key.withDescription(description));
    }
}
