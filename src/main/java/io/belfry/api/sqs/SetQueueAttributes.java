package io.belfry.api.sqs;

import io.belfry.api.Access;
import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.broker.queue.QueueSettings;
import io.belfry.common.wire.Result;
import io.belfry.model.Arn;
import io.vertx.core.Future;
import java.util.Map;

final class SetQueueAttributes implements Action {
    @Override
    public Future<Result> handle(Call call) {
        Arn arn = Sqs.queue(call, "sqs:SetQueueAttributes", Access.Reach.ROOT).arn();
        Map<String, String> attributes = call.params().textMap(Sqs.ATTRIBUTES);
        if (attributes.isEmpty()) {
            throw Sqs.missing("Attribute.Name");
        }
        call.permit().note(String.join(", ", attributes.keySet()));
        return call.shards()
                .tell(
                        arn,
                        Result.NONE,
                        state -> state.queues().configure(arn, before -> {
                            QueueSettings after = before.with(attributes);
                            call.links().requireForQueue(arn, before, after);
                            return after;
                        }));
    }
}
