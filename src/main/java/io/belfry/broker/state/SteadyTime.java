package io.belfry.broker.state;

import io.belfry.model.Clock;
import java.time.Duration;

/**
 * The time that leases, delays, retries and retention run on. It follows the monotonic clock, so setting the machine's
 * clock neither expires a backlog nor freezes one, and it resumes from the store, so it never goes backwards.
 */
final class SteadyTime {
    /** Downtime can be measured only by the wall clock, which may be wrong. So at most this much of it counts. */
    static final long MAX_DOWNTIME_MILLIS = Duration.ofHours(1).toMillis();

    private final Clock clock;
    private final long offset;
    private long now;
    private long wall;

    SteadyTime(Clock clock, long storedSteady, long storedWall) {
        this.clock = clock;
        wall = clock.wallMillis();
        now = storedSteady + Math.max(0, Math.min(wall - storedWall, MAX_DOWNTIME_MILLIS));
        offset = now - clock.monotonicMillis();
    }

    void tick() {
        now = offset + clock.monotonicMillis();
        wall = clock.wallMillis();
    }

    long now() {
        return now;
    }

    long wall() {
        return wall;
    }

    long millisUntil(long steady) {
        return steady - offset - clock.monotonicMillis();
    }
}
