package io.belfry.api.sns;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.common.wire.Result;
import io.vertx.core.Future;

/** No topic has one, since {@link PutDataProtectionPolicy} refuses them. */
final class GetDataProtectionPolicy implements Action {
    @Override
    public Future<Result> handle(Call call) {
        Sns.resource(call);
        return Future.succeededFuture(Result.EMPTY);
    }
}
