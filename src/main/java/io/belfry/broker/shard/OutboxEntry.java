package io.belfry.broker.shard;

import io.belfry.broker.queue.QueueCopy;
import io.belfry.storage.Body;
import org.jspecify.annotations.Nullable;

/**
 * A copy between shards, with its body.
 *
 * @param number rises in the order of sending
 * @param refusal why a queue refused the copy, when it is on its way back
 */
public record OutboxEntry(
        long number, QueueCopy copy, @Nullable String refusal, Body body) {}
