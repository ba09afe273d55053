package io.belfry.api.kms;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.common.wire.Result;
import io.vertx.core.Future;

final class DisableKeyRotation implements Action {
    @Override
    public Future<Result> handle(Call call) {
        return Kms.changeLiving(
                call,
                (key, context) -> Kms.enabled(key).withLifecycle(key.lifecycle().withRotation(null)));
    }
}
