package io.belfry.config;

import static java.util.Objects.requireNonNullElse;

import io.belfry.model.Arn;
import io.belfry.model.InvalidDocumentException;
import io.belfry.model.Json;
import io.belfry.model.Tags;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** @param implied whether the config file refers to the queue without declaring it */
public record QueueConfig(Arn arn, Attributes attributes, Map<String, String> tags, boolean implied) {
    private static final int USUAL_RECEIVES = 5;

    static QueueConfig read(Arn arn, ConfigValue queue, Section keys, Resources.Index index) {
        Attributes attributes = new Attributes(queue, keys);
        attributes.takeFifoFlag("FifoQueue", arn);
        ConfigValue target = keys.get("dead-letter-queue");
        ConfigValue receives = keys.get("max-receive-count");
        if (target.isAbsent() && !receives.isAbsent()) {
            throw receives.error("this needs a dead-letter-queue");
        }
        attributes.putIfGiven(
                "RedrivePolicy",
                target,
                name -> Json.write(Json.object()
                        .put(
                                "deadLetterTargetArn",
                                index.queues().resolve(name, arn).toString())
                        .put("maxReceiveCount", receives.integer(1, 1000, USUAL_RECEIVES))));
        Arn deadLetterQueue = deadLetterQueueIn(attributes, arn);
        if (deadLetterQueue != null) {
            index.queues().mention(deadLetterQueue, queue);
        }
        return new QueueConfig(arn, attributes, readTags(keys), false);
    }

    static QueueConfig implied(Arn arn, ConfigValue reference) {
        return new QueueConfig(arn, new Attributes(reference), Map.of(), true);
    }

    public boolean hasDeadLetterQueue() {
        return deadLetterQueueIn(attributes, arn) != null;
    }

    static Map<String, String> readTags(Section keys) {
        ConfigValue given = keys.get("tags");
        Map<String, String> tags = new LinkedHashMap<>();
        given.named(Map::entry).forEach(tag -> {
            String text = requireNonNullElse(tag.getValue().optional(written -> written), "");
            String fault = Tags.faultIn(tag.getKey(), text);
            if (fault != null) {
                throw tag.getValue().error(fault);
            }
            tags.put(tag.getKey(), text);
        });
        if (tags.size() > Tags.MAX_COUNT) {
            throw given.error("there can be at most " + Tags.MAX_COUNT);
        }
        return tags;
    }

    private static @Nullable Arn deadLetterQueueIn(Attributes attributes, Arn source) {
        String policy = attributes.values().getOrDefault("RedrivePolicy", "");
        try {
            return policy.isEmpty()
                    ? null
                    : ResourceKind.QUEUE.arnOf(
                            Json.parse(policy).path("deadLetterTargetArn").asText(), source.region(), source.account());
        } catch (InvalidDocumentException e) {
            throw attributes.error("RedrivePolicy must be JSON with a queue's ARN in deadLetterTargetArn");
        }
    }
}
