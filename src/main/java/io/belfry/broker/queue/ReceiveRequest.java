package io.belfry.broker.queue;

import io.belfry.broker.kms.KmsCaller;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * @param attemptId lets a FIFO consumer repeat a receive whose answer it lost
 * @param consumer whom key policies judge; null for the server itself
 * @param room takes room in the answer for a message of so many bytes, or says that there is none just now
 */
public record ReceiveRequest(
        int maxMessages,
        int visibilitySeconds,
        int waitSeconds,
        @Nullable String attemptId,
        @Nullable KmsCaller consumer,
        IntPredicate room) {
    public ReceiveRequest(int maxMessages, int visibilitySeconds, int waitSeconds, @Nullable String attemptId) {
        this(maxMessages, visibilitySeconds, waitSeconds, attemptId, null, bytes -> true);
    }
}
