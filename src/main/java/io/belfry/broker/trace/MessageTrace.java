package io.belfry.broker.trace;

import io.belfry.model.Arn;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One event that a shard remembers about a message. */
public sealed interface MessageTrace {

    /**
     * The message was published and fanned out.
     *
     * @param number from the counter that also gives subscriptions their generations, so it tells which existed at the
     *     time
     * @param matched the generations of the subscriptions whose filters passed it
     */
    record Published(Arn topic, long atMillis, long number, Set<Long> matched) implements MessageTrace {}

    /** The message is scheduled, and the topic holds it until it is due. */
    record Scheduled(Arn topic, long dueAtMillis) implements MessageTrace {}

    /**
     * Something happened to one subscription's copy.
     *
     * @param topic null for a routine step, whose topic is known only from the {@link Published} event
     */
    record Stepped(@Nullable Arn topic, UUID subscription, long atMillis, TraceStep step) implements MessageTrace {}

    /** All of a subscription's kept deliveries were discarded, whichever messages they were. */
    record Emptied(UUID subscription, long atMillis) implements MessageTrace {}
}
