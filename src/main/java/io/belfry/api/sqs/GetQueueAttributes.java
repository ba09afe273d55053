package io.belfry.api.sqs;

import io.belfry.api.Access;
import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.broker.queue.Queue;
import io.belfry.broker.queue.QueueCounts;
import io.belfry.broker.queue.QueueInfo;
import io.belfry.broker.queue.QueueSettings;
import io.belfry.common.wire.Result;
import io.belfry.model.Arn;
import io.vertx.core.Future;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

final class GetQueueAttributes implements Action {
    @Override
    public Future<Result> handle(Call call) {
        Arn arn = Sqs.queue(call, "sqs:GetQueueAttributes", Access.Reach.SHAREABLE_AND_ROOT)
                .arn();
        List<String> names = call.params().texts(Sqs.ATTRIBUTE_NAMES);
        return call.shards()
                .ask(arn, state -> {
                    Queue queue = state.queues().require(arn);
                    return new Snapshot(queue.info(), queue.counts());
                })
                .map(snapshot -> select(snapshot.attributes(), names));
    }

    private record Snapshot(QueueInfo info, QueueCounts counts) {
        Map<String, String> attributes() {
            Map<String, String> all = new LinkedHashMap<>();
            all.put("QueueArn", info.arn().toString());
            all.put("ApproximateNumberOfMessages", Long.toString(counts.visible()));
            all.put("ApproximateNumberOfMessagesNotVisible", Long.toString(counts.inFlight()));
            all.put("ApproximateNumberOfMessagesDelayed", Long.toString(counts.delayed()));
            all.put("CreatedTimestamp", Long.toString(info.createdAtMillis() / 1000));
            all.put("LastModifiedTimestamp", Long.toString(info.modifiedAtMillis() / 1000));
            all.putAll(info.settings().attributes());
            return all;
        }
    }

    private static Result select(Map<String, String> attributes, List<String> names) {
        for (String name : names) {
            if (!name.equals("All") && !attributes.containsKey(name) && !QueueSettings.NAMES.contains(name)) {
                throw QueueSettings.unknownAttribute(name);
            }
        }
        if (!names.contains("All")) {
            attributes.keySet().retainAll(names);
        }
        return attributes.isEmpty() ? Result.EMPTY : out -> out.textMap(Sqs.ATTRIBUTES, attributes);
    }
}
