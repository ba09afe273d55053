package io.belfry.api.kms;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.broker.kms.KmsKeyLifecycle;
import io.belfry.common.wire.Result;
import io.vertx.core.Future;

final class DisableKey implements Action {
    @Override
    public Future<Result> handle(Call call) {
        return Kms.changeLiving(
                call, (key, context) -> key.withLifecycle(key.lifecycle().in(KmsKeyLifecycle.State.DISABLED)));
    }
}
