package io.belfry.monitoring.metrics;

/** A summary of one metric's samples over some time. Without samples, the minimum and maximum mean nothing. */
public record Tally(long count, long sum, long minimum, long maximum) {
    static final Tally NONE = new Tally(0, 0, 0, 0);
    static final Tally ZERO = of(0);

    static Tally of(long sample) {
        return new Tally(1, sample, sample, sample);
    }

    boolean isEmpty() {
        return count == 0 && sum == 0;
    }

    Tally plus(Tally other) {
        Tally first = count == 0 ? other : this;
        Tally second = other.count == 0 ? this : other;
        return new Tally(
                count + other.count,
                sum + other.sum,
                Math.min(first.minimum, second.minimum),
                Math.max(first.maximum, second.maximum));
    }
}
