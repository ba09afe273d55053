package io.belfry.api.kms;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.common.wire.Result;
import io.belfry.policy.access.Policy;
import io.vertx.core.Future;

final class PutKeyPolicy implements Action {
    @Override
    public Future<Result> handle(Call call) {
        PolicyInput.checkName(call);
        Policy policy = PolicyInput.read(call, Kms.key(call).arn());
        return Kms.change(call, (key, context) -> key.withPolicy(policy)).map(Result.EMPTY);
    }
}
