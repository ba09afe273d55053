package io.belfry.monitoring.metrics;

/**
 * The time that a read covers, in milliseconds. Periods follow each other from {@code origin}, and the last is cut off
 * at {@code end}. Only the periods that start at or after {@code from} and before {@code to} are wanted.
 */
public record TimeRange(Tier tier, long origin, long end, long from, long to) {

    public static TimeRange whole(Tier tier, long start, long end) {
        return new TimeRange(tier, start, end, start, end);
    }

    /** As AWS does, this rounds the start down. It leaves out times that have expired or lie in the future. */
    public static TimeRange asked(long start, long end, int shortestPeriod, long now) {
        Tier tier = shortestPeriod < 60 ? Tier.TEN_SECONDS : Tier.MINUTES;
        long origin = tier.floor(start);
        // A period that began before the oldest point may still hold it.
        long oldest = now - tier.retentionMillis - shortestPeriod * 1000L;
        return new TimeRange(tier, origin, end, Math.max(origin, oldest), Math.min(end, now + 1));
    }

    public TimeRange part(long partFrom, long partTo) {
        return new TimeRange(tier, origin, end, Math.max(from, partFrom), Math.min(to, partTo));
    }

    /** A period in milliseconds, no finer than what is stored. */
    long lengthOf(int period) {
        return Math.max(period * 1000L, tier.stepMillis);
    }

    /** The start of the period of that length which holds the time. */
    long startOf(long time, long length) {
        return time - Math.floorMod(time - origin, length);
    }

    /** The start of the first wanted period. */
    long first(long length) {
        return startOf(from + length - 1, length);
    }

    /** Where the last wanted period ends. */
    long last(long length) {
        return Math.min(end, startOf(to + length - 1, length));
    }
}
