package io.belfry.broker.topic;

import org.jspecify.annotations.Nullable;

/**
 * Tracks one endpoint's recent outcomes. They decide how many attempts it may have at once, and whether its circuit
 * breaker is open.
 */
final class EndpointHealth {
    /** Concurrency starts at the least, grows by one with each answer, and falls back after a failure. */
    private static final int LEAST_CONCURRENCY = 16;

    private static final int MOST_CONCURRENCY = 64;

    private int concurrency = LEAST_CONCURRENCY;
    private int failuresInARow;
    private long lastFailureAt;

    void recordOutcome(Outcome outcome, DeliveryOptions.@Nullable Breaker breaker, long now) {
        // Only a success closes the breaker. Otherwise a 404 from a half-deployed endpoint would fail all held
        // deliveries.
        if (outcome instanceof Outcome.Retry || (outcome instanceof Outcome.Rejected && isOpen(breaker))) {
            concurrency = LEAST_CONCURRENCY;
            failuresInARow++;
            lastFailureAt = now;
        } else {
            concurrency = Math.min(concurrency + 1, MOST_CONCURRENCY);
            failuresInARow = 0;
        }
    }

    boolean isFailing() {
        return failuresInARow > 0;
    }

    boolean isOpen(DeliveryOptions.@Nullable Breaker breaker) {
        return breaker != null && failuresInARow >= breaker.failures();
    }

    /** An open breaker lets one probe through. */
    int concurrency(DeliveryOptions.@Nullable Breaker breaker) {
        return isOpen(breaker) ? 1 : concurrency;
    }

    /** The earliest time for another attempt. */
    long notBefore(DeliveryOptions.@Nullable Breaker breaker) {
        return breaker != null && isOpen(breaker) ? lastFailureAt + 1000L * breaker.probeSeconds() : 0;
    }
}
