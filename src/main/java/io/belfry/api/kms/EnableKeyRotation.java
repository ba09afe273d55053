package io.belfry.api.kms;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.broker.kms.KmsKeyLifecycle;
import io.belfry.common.wire.Result;
import io.vertx.core.Future;

final class EnableKeyRotation implements Action {
    @Override
    public Future<Result> handle(Call call) {
        int days = Kms.bounded(call.params(), "RotationPeriodInDays", 90, 2560, 365);
        return Kms.changeLiving(call, (key, context) -> {
            KmsKeyLifecycle.Rotation before = Kms.enabled(key).lifecycle().rotation();
            // Tools repeat this call, which must not postpone the next rotation.
            return before != null && before.days() == days
                    ? key
                    : key.withLifecycle(key.lifecycle().withRotation(KmsKeyLifecycle.Rotation.every(days, context)));
        });
    }
}
