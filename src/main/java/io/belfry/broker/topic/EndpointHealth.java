package io.belfry.broker.topic;

import org.jspecify.annotations.Nullable;

/** What one endpoint's answers have taught: how many attempts it may have at once, and whether its breaker is open. */
final class EndpointHealth {
    /** An endpoint starts with the least, earns more with each answer, and loses them with a failure. */
    private static final int LEAST_CONCURRENCY = 16;

    private static final int MOST_CONCURRENCY = 64;

    private int concurrency = LEAST_CONCURRENCY;
    private int failuresInARow;
    private long lastFailureAt;

    void learn(Outcome outcome, DeliveryOptions.@Nullable Breaker breaker, long now) {
        // Only a success closes the breaker, or a 404 from a half-deployed endpoint would fail all that it holds.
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
