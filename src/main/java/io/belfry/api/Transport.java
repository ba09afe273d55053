package io.belfry.api;

import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** What an action may know of the request that carried it. */
public interface Transport extends Requester.Connected {
    /** How this caller reaches the server, with no trailing slash. */
    String baseUrl();

    String path();

    @Nullable
    String traceHeader();

    /** Whether the caller has hung up. Any thread may ask. */
    boolean isAbandoned();

    /** For a receive. Its shard asks the result for room for each message, by the message's bytes. */
    default IntPredicate waitForMessages() {
        return bytes -> true;
    }

    /** The answer has a message that a KMS key protects. */
    default void noteKeyedMessage() {}
}
