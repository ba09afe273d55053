package io.belfry.policy.retry;

import java.util.Objects;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/**
 * When a failed delivery is tried again, in four phases: at once, at the minimum delay, backing off, and at the maximum
 * delay. The backoff phase has whatever retries the other three leave.
 *
 * @param retries in all phases together, not counting the first attempt
 */
public record RetryPolicy(
        int minDelaySeconds,
        int maxDelaySeconds,
        int retries,
        int noDelayRetries,
        int minDelayRetries,
        int maxDelayRetries,
        BackoffFunction backoff) {

    public static final RetryPolicy HTTP_DEFAULT = new RetryPolicy(20, 20, 3, 0, 0, 0, BackoffFunction.LINEAR);

    /** AWS's schedule for its own services: queues, functions and streams. It lasts 23 days. */
    public static final RetryPolicy SERVICES =
            new RetryPolicy(1, 20, 100_015, 3, 2, 100_000, BackoffFunction.EXPONENTIAL);

    /** AWS's schedule for email, SMS and push, and for a stream that throttles. It lasts over six hours. */
    public static final RetryPolicy PROVIDERS = new RetryPolicy(10, 600, 50, 0, 2, 38, BackoffFunction.EXPONENTIAL);

    /** The delay before this retry, which counts from 1 to {@link #retries()}. */
    public long delayMillis(int retry) {
        Objects.checkIndex(retry - 1, retries);
        if (retry <= noDelayRetries) {
            return 0;
        }
        int step = retry - 1 - noDelayRetries - minDelayRetries;
        int steps = retries - noDelayRetries - minDelayRetries - maxDelayRetries;
        if (step < 0) {
            return minDelaySeconds * 1000L;
        }
        if (step >= steps) {
            return maxDelaySeconds * 1000L;
        }
        return (minDelaySeconds + backoff.secondsAboveMinimum(step, steps - 1, maxDelaySeconds - minDelaySeconds))
                * 1000L;
    }

    /** The delay, varied at random by up to a tenth, but kept between the minimum and the maximum. */
    public long jitteredDelayMillis(int retry, RandomGenerator random) {
        long delay = delayMillis(retry);
        if (delay == 0) {
            return 0;
        }
        long shortest = Math.max(delay - delay / 10, minDelaySeconds * 1000L);
        long longest = Math.min(delay + delay / 10, maxDelaySeconds * 1000L);
        return random.nextLong(shortest, longest + 1);
    }

    long totalDelayMillis() {
        return IntStream.rangeClosed(1, retries).mapToLong(this::delayMillis).sum();
    }
}
