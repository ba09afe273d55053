package io.belfry.api.sqs;

import io.belfry.api.Access;
import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.common.wire.Result;
import io.vertx.core.Future;
import java.util.Map;

final class ListQueueTags implements Action {
    @Override
    public Future<Result> handle(Call call) {
        Map<String, String> tags =
                Sqs.queue(call, "sqs:ListQueueTags", Access.Reach.OWNER).tags().pairs();
        return Future.succeededFuture(tags.isEmpty() ? Result.EMPTY : out -> out.textMap(Sqs.TAGS, tags));
    }
}
