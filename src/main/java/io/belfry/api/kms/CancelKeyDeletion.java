package io.belfry.api.kms;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.broker.kms.KmsKeyLifecycle;
import io.belfry.common.wire.Result;
import io.belfry.model.ErrorCode;
import io.vertx.core.Future;

final class CancelKeyDeletion implements Action {
    @Override
    public Future<Result> handle(Call call) {
        return Kms.change(call, (key, context) -> {
                    if (key.lifecycle().deletion() == null) {
                        throw ErrorCode.KMS_INVALID_STATE.with(key.arn() + " is not pending deletion.");
                    }
                    return key.withLifecycle(key.lifecycle().in(KmsKeyLifecycle.State.DISABLED));
                })
                .map(key -> out -> out.text("KeyId", key.arn().toString()));
    }
}
