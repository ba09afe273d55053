package io.belfry.common.model;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The answer to a send or a publish. A duplicate gets the answer that the original got.
 *
 * @param sequenceNumber 0 unless the queue or topic is FIFO
 */
public record Accepted(UUID messageId, long sequenceNumber) {
    public @Nullable String sequenceText() {
        return sequenceNumber == 0 ? null : Ids.sequenceNumber(sequenceNumber);
    }
}
