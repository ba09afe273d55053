package io.belfry.api.sns;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.common.wire.Result;
import io.belfry.model.Tags;
import io.vertx.core.Future;

final class ListTagsForResource implements Action {
    @Override
    public Future<Result> handle(Call call) {
        Tags tags = Sns.resource(call).info().tags();
        return Future.succeededFuture(out ->
                out.structs(TopicTags.TAGS, tags.pairs().entrySet(), (tag, pair) -> {
                    tag.text("Key", pair.getKey());
                    tag.text("Value", pair.getValue());
                }));
    }
}
