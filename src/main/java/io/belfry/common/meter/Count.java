package io.belfry.common.meter;

/** Something that a meter counts. */
public interface Count {
    enum Nature {
        /** Only rises. */
        COUNTER,
        /** Says how things are now, so it goes with the shard that set it. */
        GAUGE,
        LEAST,
        MOST
    }

    Nature nature();

    /** Whether it starts afresh with each reading. */
    default boolean isRange() {
        return nature() == Nature.LEAST || nature() == Nature.MOST;
    }
}
