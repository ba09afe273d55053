package io.belfry.broker.trace;

import io.belfry.model.StoredEnum;

/** Something that can happen to one subscription's copy of a message. */
public enum Stage implements StoredEnum {
    /** It waits for its first attempt. */
    WAITING(0),
    DELIVERED(1),
    /** A FIFO queue dropped it, because it had already seen its deduplication id. */
    DUPLICATE(2),
    /** It was not sent live, because the subscription is replaying from the archive. */
    LEFT_TO_REPLAY(3),
    SKIPPED(4),
    FAILED(5),
    REFUSED(6),
    DEAD_LETTERED(7),
    DEAD_LETTER_REFUSED(8),
    KEPT(9),
    /** It was kept, and then discarded by someone, by age, or to make room. */
    DISCARDED(10),
    /** It was redriven by publishing it again to the whole topic. */
    REPUBLISHED(11);

    private final int code;

    Stage(int code) {
        this.code = code;
    }

    @Override
    public int code() {
        return code;
    }

    public boolean isKept() {
        return this == KEPT || this == SKIPPED;
    }

    public boolean canBeRedriven() {
        return isKept() || this == DEAD_LETTERED;
    }
}
