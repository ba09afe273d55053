package io.belfry.api.sqs;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.broker.queue.QueueLimits;
import io.belfry.broker.queue.QueueSettings;
import io.belfry.common.wire.MapField;
import io.belfry.common.wire.Result;
import io.belfry.model.Arn;
import io.belfry.model.ErrorCode;
import io.belfry.model.Ids;
import io.belfry.model.Tags;
import io.vertx.core.Future;
import java.util.Map;

final class CreateQueue implements Action {
    private static final MapField LOWER_CASE_TAGS = MapField.flat("tags", "Tag", "Key", "Value");

    @Override
    public Future<Result> handle(Call call) {
        Sqs.refuseOnQueuePath(call);
        String name = Sqs.required(call.params(), "QueueName");
        Map<String, String> attributes = call.params().textMap(Sqs.ATTRIBUTES);
        checkName(name, "true".equalsIgnoreCase(attributes.get("FifoQueue")));
        Tags tags = Sqs.withTags(name, Tags.NONE, call.params().textMap(LOWER_CASE_TAGS));
        Arn arn = call.caller().own("sqs", name);
        call.requireToCreate(arn, tags, "sqs:TagQueue");
        String url = Sqs.urlOf(call, arn);
        return call.shards().tell(arn, out -> out.text("QueueUrl", url), state -> {
            if (state.queues().find(arn) == null) {
                call.links()
                        .requireForQueue(
                                arn, null, QueueSettings.defaults(arn.isFifo()).with(attributes));
            }
            state.queues().create(arn, attributes, tags);
            requireSameTags(state.queues().require(arn).info().tags(), tags);
        });
    }

    private static void requireSameTags(Tags current, Tags given) {
        if (!given.pairs().isEmpty() && !given.equals(current)) {
            throw ErrorCode.QUEUE_NAME_EXISTS.with(
                    "A queue already exists with the same name and a different value for tags ");
        }
    }

    private static void checkName(String name, boolean fifo) {
        if (fifo && !Ids.isFifoName(name, QueueLimits.MAX_NAME_LENGTH)) {
            throw ErrorCode.INVALID_PARAMETER_VALUE.with(
                    "The name of a FIFO queue can only include alphanumeric characters, "
                            + "hyphens, or underscores, must end with .fifo suffix and be 1 to 80 in length.");
        }
        if (!fifo && !Ids.isName(name, QueueLimits.MAX_NAME_LENGTH)) {
            throw ErrorCode.INVALID_PARAMETER_VALUE.with(
                    "Can only include alphanumeric characters, hyphens, or underscores. 1 to 80 in length");
        }
    }
}
