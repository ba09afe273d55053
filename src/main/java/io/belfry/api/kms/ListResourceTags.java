package io.belfry.api.kms;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.broker.kms.KmsKey;
import io.belfry.common.wire.Result;
import io.vertx.core.Future;

final class ListResourceTags implements Action {
    @Override
    public Future<Result> handle(Call call) {
        KmsKey key = Kms.key(call);
        return Future.succeededFuture(out -> {
            out.structs(KeyTags.TAGS, key.tags().pairs().entrySet(), (tag, pair) -> {
                tag.text("TagKey", pair.getKey());
                tag.text("TagValue", pair.getValue());
            });
            out.flag("Truncated", false);
        });
    }
}
