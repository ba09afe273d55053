package io.belfry.api.kms;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.common.wire.Result;
import io.vertx.core.Future;
import java.util.List;

final class UntagResource implements Action {
    @Override
    public Future<Result> handle(Call call) {
        List<String> names = call.params().texts(KeyTags.NAMES);
        return Kms.change(call, (key, context) -> key.withTags(key.tags().without(names)))
                .map(Result.EMPTY);
    }
}
