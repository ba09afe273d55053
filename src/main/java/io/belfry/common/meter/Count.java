package io.belfry.common.meter;

/** Something that a meter counts. */
public interface Count {
    enum Nature {
        /** Only rises. */
        COUNTER,
        /** Shows the present state. It is cleared when the shard that set it leaves this node. */
        GAUGE,
        LEAST,
        MOST
    }

    Nature nature();

    /** Whether it is a minimum or a maximum, which is reset each time it is taken. */
    default boolean isRange() {
        return nature() == Nature.LEAST || nature() == Nature.MOST;
    }
}
