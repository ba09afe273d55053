package io.belfry.api.kms;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.common.wire.Result;
import io.vertx.core.Future;
import java.util.Map;

final class TagResource implements Action {
    @Override
    public Future<Result> handle(Call call) {
        Map<String, String> added = KeyTags.read(call.params());
        return Kms.changeLiving(call, (key, context) -> key.withTags(KeyTags.add(key.tags(), added)));
    }
}
