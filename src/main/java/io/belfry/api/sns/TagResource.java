package io.belfry.api.sns;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.broker.topic.TopicView;
import io.belfry.common.wire.Result;
import io.vertx.core.Future;
import java.util.Map;

final class TagResource implements Action {
    @Override
    public Future<Result> handle(Call call) {
        Map<String, String> added = TopicTags.read(call.params());
        TopicView view = Sns.resource(call, asked -> asked.addingTags(added));
        return Sns.change(
                call,
                view,
                Result.EMPTY,
                topic -> topic.retag(TopicTags.add(topic.info().tags(), added)));
    }
}
