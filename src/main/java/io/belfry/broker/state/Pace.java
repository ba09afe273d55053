package io.belfry.broker.state;

/** A rate limiter that spaces starts evenly. */
public final class Pace {
    /** A late turn may catch up on this much time. Otherwise high rates could never be reached. */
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
