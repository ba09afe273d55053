package io.belfry.broker.trace;

import io.belfry.common.model.Arn;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What a shard remembers of a message. */
public sealed interface MessageTrace {

    /**
     * The topic fanned it out.
     *
     * @param number its place among the shard's events, as a subscription's generation is
     * @param matched the generations of the subscriptions whose filters passed it
     */
    record Published(Arn topic, long atMillis, long number, Set<Long> matched) implements MessageTrace {}

    /** The topic holds it until its time. */
    record Scheduled(Arn topic, long dueAtMillis) implements MessageTrace {}

    /** @param topic null for a routine step, which is only known beside its publish */
    record Stepped(@Nullable Arn topic, UUID subscription, long atMillis, TraceStep step) implements MessageTrace {}

    /** All that was kept for a subscription was discarded, whichever messages those were. */
    record Emptied(UUID subscription, long atMillis) implements MessageTrace {}
}
