package io.belfry.api.kms;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.broker.kms.KmsKey;
import io.belfry.common.wire.Result;
import io.vertx.core.Future;

final class GetKeyPolicy implements Action {
    @Override
    public Future<Result> handle(Call call) {
        KmsKey key = Kms.key(call);
        PolicyInput.checkName(call);
        return Future.succeededFuture(out -> {
            out.text("Policy", key.policy().json());
            out.text("PolicyName", PolicyInput.ONLY_NAME);
        });
    }
}
