package io.belfry.api.access;

import io.belfry.model.Clock;
import java.util.concurrent.atomic.AtomicLong;

/** Its wall time is real, as signatures need. Its monotonic time moves only when it is told to. */
final class StillClock implements Clock {
    private final AtomicLong millis = new AtomicLong(-5000);

    void advance(long by) {
        millis.addAndGet(by);
    }

    @Override
    public long wallMillis() {
        return System.currentTimeMillis();
    }

    @Override
    public long monotonicMillis() {
        return millis.get();
    }
}
