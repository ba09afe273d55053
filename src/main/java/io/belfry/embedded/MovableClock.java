package io.belfry.embedded;

import io.belfry.common.model.Clock;
import java.util.concurrent.atomic.AtomicLong;

/** The system's clock, and a lead over it. It runs on by itself, or no long poll would ever end. */
final class MovableClock implements Clock {
    private final AtomicLong lead = new AtomicLong();

    @Override
    public long wallMillis() {
        return SYSTEM.wallMillis() + lead.get();
    }

    @Override
    public long monotonicMillis() {
        return SYSTEM.monotonicMillis() + lead.get();
    }

    @Override
    public long outsideMillis() {
        return SYSTEM.wallMillis();
    }

    void advance(long millis) {
        lead.addAndGet(millis);
    }

    /** Only while no server runs on it, since monotonic time must never go back. */
    void rewind() {
        lead.set(0);
    }
}
