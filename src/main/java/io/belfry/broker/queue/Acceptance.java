package io.belfry.broker.queue;

/** What a queue did with a copy. */
public sealed interface Acceptance {
    Acceptance TAKEN = new Taken();

    /** For a copy with a ticket that stops at a failure. */
    Refused NOT_TRIED = new Refused("an earlier message of the same task was refused");

    record Taken() implements Acceptance {}

    /** A FIFO queue has had this deduplication id within five minutes. */
    record Duplicate() implements Acceptance {}

    /** @param isTransient whether it only lacks a key that is on its way */
    record Refused(String reason, boolean isTransient) implements Acceptance {
        public Refused(String reason) {
            this(reason, false);
        }
    }
}
