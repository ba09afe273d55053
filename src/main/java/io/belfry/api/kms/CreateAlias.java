package io.belfry.api.kms;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.common.wire.Result;
import io.belfry.model.Arn;
import io.belfry.model.ErrorCode;
import io.vertx.core.Future;

final class CreateAlias implements Action {
    @Override
    public Future<Result> handle(Call call) {
        Arn alias = Aliases.named(call);
        Arn target = Aliases.target(call);
        return Aliases.change(call, keys -> {
            if (keys.alias(alias) != null) {
                throw ErrorCode.KMS_ALREADY_EXISTS.with("An alias with the name " + alias + " already exists");
            }
            keys.point(alias, Kms.living(keys.require(target)));
        });
    }
}
