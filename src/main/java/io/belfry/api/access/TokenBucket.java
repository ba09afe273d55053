package io.belfry.api.access;

import java.util.concurrent.atomic.AtomicLong;

/** A token bucket, held as the time at which it will be full again. Any thread may use it. */
final class TokenBucket {
    private static final long NANOS_PER_MILLI = 1_000_000;

    private final long nanosEach;
    private final long slackNanos;
    private final AtomicLong fullAt;

    TokenBucket(int perSecond, int burst, long nowMillis) {
        nanosEach = 1000 * NANOS_PER_MILLI / perSecond;
        slackNanos = nanosEach * (burst - 1);
        fullAt = new AtomicLong(nowMillis * NANOS_PER_MILLI);
    }

    boolean take(long nowMillis) {
        long now = nowMillis * NANOS_PER_MILLI;
        for (long at = fullAt.get(); at - now <= slackNanos; at = fullAt.get()) {
            if (fullAt.compareAndSet(at, Math.max(at, now) + nanosEach)) {
                return true;
            }
        }
        return false;
    }

    /** It may go into debt, so that a batch larger than the burst can pass at all. */
    void charge(int more) {
        fullAt.addAndGet(more * nanosEach);
    }

    boolean isFull(long nowMillis) {
        return fullAt.get() <= nowMillis * NANOS_PER_MILLI;
    }
}
