package io.belfry.model;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The result of a send or a publish. A FIFO duplicate gets the same result as the original message.
 *
 * @param sequenceNumber 0 unless the queue or topic is FIFO
 */
public record Accepted(UUID messageId, long sequenceNumber) {
    public @Nullable String sequenceText() {
        return sequenceNumber == 0 ? null : Ids.sequenceNumber(sequenceNumber);
    }
}
