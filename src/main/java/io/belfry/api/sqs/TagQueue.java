package io.belfry.api.sqs;

import io.belfry.api.Access;
import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.api.PolicyResource;
import io.belfry.broker.queue.QueueInfo;
import io.belfry.common.wire.Result;
import io.belfry.model.Arn;
import io.vertx.core.Future;
import java.util.Map;

final class TagQueue implements Action {
    @Override
    public Future<Result> handle(Call call) {
        QueueInfo queue = Sqs.named(call);
        Arn arn = queue.arn();
        Map<String, String> added = call.params().textMap(Sqs.TAGS);
        call.permit()
                .require(
                        "sqs:TagQueue", Access.Reach.OWNER, PolicyResource.of(queue), asked -> asked.addingTags(added));
        if (added.isEmpty()) {
            throw Sqs.missing("Tags");
        }
        return call.shards()
                .tell(
                        arn,
                        Result.NONE,
                        state -> state.queues().retag(arn, tags -> Sqs.withTags(arn.resource(), tags, added)));
    }
}
