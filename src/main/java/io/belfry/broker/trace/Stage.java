package io.belfry.broker.trace;

/** Something that can happen to one subscription's copy of a message. */
public enum Stage {
    /** It waits for its first attempt. */
    WAITING,
    DELIVERED,
    /** A FIFO queue dropped it, having had its deduplication id. */
    DUPLICATE,
    /** The subscription gets its messages from the archive for now. */
    LEFT_TO_REPLAY,
    SKIPPED,
    FAILED,
    REFUSED,
    DEAD_LETTERED,
    DEAD_LETTER_REFUSED,
    KEPT,
    /** It was kept, and then discarded by someone, by age, or to make room. */
    DISCARDED,
    /** It was taken from where it lay, and offered to the whole topic. */
    REPUBLISHED;

    public boolean isKept() {
        return this == KEPT || this == SKIPPED;
    }

    public boolean canBeRedriven() {
        return isKept() || this == DEAD_LETTERED;
    }
}
