package io.belfry.api.kms;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.broker.kms.KmsKey;
import io.belfry.common.wire.Result;
import io.vertx.core.Future;

final class ListKeys implements Action {
    @Override
    public Future<Result> handle(Call call) {
        return KmsPage.of(
                call, "Keys", call.catalog().kmsCipher().directory().keys(), key -> true, KmsKey::arn, (out, key) -> {
                    out.text("KeyId", key.id());
                    out.text("KeyArn", key.arn().toString());
                });
    }
}
