package io.belfry.api.kms;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.common.wire.Result;
import io.belfry.model.Arn;
import io.vertx.core.Future;

final class DeleteAlias implements Action {
    @Override
    public Future<Result> handle(Call call) {
        Arn alias = Aliases.existing(call);
        return Aliases.change(call, keys -> keys.deleteAlias(alias));
    }
}
