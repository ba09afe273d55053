package io.belfry.common.meter;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLongArray;

/** One resource's counts since the server started, and its gauges. Any thread may read and write it. */
@SuppressWarnings("EnumOrdinal") // Only an index, never stored.
public final class Meter<C extends Enum<C> & Count> {
    private final AtomicLongArray values;
    private volatile String lastFailure = "";

    Meter(int size) {
        values = new AtomicLongArray(size);
    }

    public long get(C count) {
        return values.get(count.ordinal());
    }

    public void add(C count, long amount) {
        if (amount != 0) {
            values.addAndGet(count.ordinal(), amount);
        }
    }

    public void set(C gauge, long value) {
        values.lazySet(gauge.ordinal(), value);
    }

    /** Updates the minimum and the maximum of a positive quantity. Zero means that no value has been seen. */
    public void widen(C least, C most, long value) {
        long known = get(least);
        if (known == 0 || value < known) {
            set(least, value);
        }
        if (value > get(most)) {
            set(most, value);
        }
    }

    /** Reads a minimum or a maximum, and resets it. */
    public long take(C gauge) {
        return values.getAndSet(gauge.ordinal(), 0);
    }

    /** The reason of the latest failure; empty if there has been none. */
    public String lastFailure() {
        return lastFailure;
    }

    public void setLastFailure(String reason) {
        lastFailure = reason;
    }

    long[] read(List<C> counts, boolean takeRanges) {
        return counts.stream()
                .mapToLong(count -> !count.isRange() ? get(count) : takeRanges ? take(count) : 0)
                .toArray();
    }

    void clearGauges(C[] counts) {
        Arrays.stream(counts)
                .filter(count -> count.nature() == Count.Nature.GAUGE)
                .forEach(gauge -> set(gauge, 0));
    }
}
