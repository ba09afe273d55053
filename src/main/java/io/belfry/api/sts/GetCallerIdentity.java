package io.belfry.api.sts;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.common.wire.Result;
import io.vertx.core.Future;

/** As on AWS it needs no permission, and no policy can deny it. */
final class GetCallerIdentity implements Action {
    @Override
    public Future<Result> handle(Call call) {
        call.permit().waive();
        String id = call.permit().who().identity().id();
        return Future.succeededFuture(out -> {
            out.text("Arn", call.caller().principalArn());
            out.text("UserId", id);
            out.text("Account", call.caller().account());
        });
    }
}
