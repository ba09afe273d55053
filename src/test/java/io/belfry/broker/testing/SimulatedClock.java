package io.belfry.broker.testing;

import io.belfry.model.Clock;
import java.time.Duration;
import java.time.Instant;

/** Time that moves only when told. The monotonic origin is negative, as the JDK allows. */
public final class SimulatedClock implements Clock {
    private long wall = Instant.parse("2030-01-01T00:00:00Z").toEpochMilli();
    private long monotonic = -Duration.ofDays(1000).toMillis();

    @Override
    public long wallMillis() {
        return wall;
    }

    @Override
    public long monotonicMillis() {
        return monotonic;
    }

    public void pass(long millis) {
        wall += millis;
        monotonic += millis;
    }

    public void shiftWall(Duration by) {
        wall += by.toMillis();
    }
}
