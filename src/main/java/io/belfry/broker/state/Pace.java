package io.belfry.broker.state;

/** Generations starts evenly at a given rate. */
public final class Pace {
    /** A turn that comes late may make up this much, or high rates could never be reached. */
    private static final double CATCH_UP_MILLIS = 10;

    private double nextStart;

    /** @param perSecond 0 for no limit */
    public boolean tryStart(long now, int perSecond) {
        if (perSecond == 0) {
            return true;
        }
        if (nextStart > now) {
            return false;
        }
        nextStart = (nextStart < now - CATCH_UP_MILLIS ? now : nextStart) + 1000.0 / perSecond;
        return true;
    }

    public long nextStart() {
        return (long) Math.ceil(nextStart);
    }
}
