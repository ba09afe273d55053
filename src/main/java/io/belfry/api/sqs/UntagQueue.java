package io.belfry.api.sqs;

import io.belfry.api.Access;
import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.api.PolicyResource;
import io.belfry.broker.queue.QueueInfo;
import io.belfry.common.wire.ListField;
import io.belfry.common.wire.Result;
import io.belfry.model.Arn;
import io.vertx.core.Future;
import java.util.List;

final class UntagQueue implements Action {
    private static final ListField TAG_KEYS = ListField.flat("TagKeys", "TagKey");

    @Override
    public Future<Result> handle(Call call) {
        QueueInfo queue = Sqs.named(call);
        Arn arn = queue.arn();
        List<String> tagKeys = call.params().texts(TAG_KEYS);
        call.permit()
                .require(
                        "sqs:UntagQueue",
                        Access.Reach.OWNER,
                        PolicyResource.of(queue),
                        asked -> asked.removingTags(tagKeys));
        if (tagKeys.isEmpty()) {
            throw Sqs.missing("TagKeys");
        }
        tagKeys.forEach(key -> Sqs.checkTag(key, ""));
        return call.shards().tell(arn, Result.NONE, state -> state.queues().retag(arn, tags -> tags.without(tagKeys)));
    }
}
