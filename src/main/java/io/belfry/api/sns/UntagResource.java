package io.belfry.api.sns;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.broker.topic.TopicView;
import io.belfry.common.wire.ListField;
import io.belfry.common.wire.Result;
import io.vertx.core.Future;
import java.util.List;

final class UntagResource implements Action {
    private static final ListField TAG_KEYS = ListField.nested("TagKeys");

    @Override
    public Future<Result> handle(Call call) {
        List<String> tagKeys = call.params().texts(TAG_KEYS);
        TopicView view = Sns.resource(call, asked -> asked.removingTags(tagKeys));
        return Sns.change(
                call,
                view,
                Result.EMPTY,
                topic -> topic.retag(topic.info().tags().without(tagKeys)));
    }
}
