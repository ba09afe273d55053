package io.belfry.api.kms;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.broker.kms.ManagedKmsKeys;
import io.belfry.common.wire.Result;
import io.belfry.model.Arn;
import io.vertx.core.Future;

final class DescribeKey implements Action {
    @Override
    public Future<Result> handle(Call call) {
        Arn name = Kms.name(call, "KeyId");
        if (ManagedKmsKeys.hasAlias(name) && name.account().equals(call.caller().account())) {
            Kms.authorized(call, ManagedKmsKeys.draft(name));
            // As on AWS, describing the alias of an AWS managed KMS key creates that key.
            return call.shards()
                    .askFirst(state -> state.kmsKeys().provideManaged(name))
                    .map(KeyMetadata::new);
        }
        return Future.succeededFuture(new KeyMetadata(Kms.find(call, name)));
    }
}
