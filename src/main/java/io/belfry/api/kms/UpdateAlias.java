package io.belfry.api.kms;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.broker.kms.KmsKeyStore;
import io.belfry.common.wire.Result;
import io.belfry.model.Arn;
import io.vertx.core.Future;

final class UpdateAlias implements Action {
    @Override
    public Future<Result> handle(Call call) {
        Arn alias = Aliases.existing(call);
        Arn target = Aliases.target(call);
        return Aliases.change(call, keys -> {
            if (keys.alias(alias) == null) {
                throw KmsKeyStore.notFound(alias);
            }
            keys.point(alias, Kms.living(keys.require(target)));
        });
    }
}
