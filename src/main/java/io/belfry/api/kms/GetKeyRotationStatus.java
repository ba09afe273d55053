package io.belfry.api.kms;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.broker.kms.KmsKey;
import io.belfry.broker.kms.KmsKeyLifecycle;
import io.belfry.common.wire.Result;
import io.vertx.core.Future;

final class GetKeyRotationStatus implements Action {
    @Override
    public Future<Result> handle(Call call) {
        KmsKey key = Kms.key(call);
        KmsKeyLifecycle.Rotation rotation =
                key.lifecycle().deletion() == null ? key.lifecycle().rotation() : null;
        return Future.succeededFuture(out -> {
            out.text("KeyId", key.arn().toString());
            out.flag("KeyRotationEnabled", rotation != null);
            if (rotation != null) {
                out.number("RotationPeriodInDays", rotation.days());
                out.timestamp("NextRotationDate", rotation.next().shownMillis());
            }
        });
    }
}
