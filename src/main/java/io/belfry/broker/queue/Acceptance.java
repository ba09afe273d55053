package io.belfry.broker.queue;

/** What a queue did with a copy. */
public sealed interface Acceptance {
    Acceptance TAKEN = new Taken();

    /** The answer to a copy whose move task or redrive has already stopped at a failure. */
    Refused NOT_TRIED = new Refused("an earlier message of the same task was refused");

    record Taken() implements Acceptance {}

    /** A FIFO queue has had this deduplication id within five minutes. */
    record Duplicate() implements Acceptance {}

    /** @param isTransient whether the copy only has to wait for a KMS key that is being fetched */
    record Refused(String reason, boolean isTransient) implements Acceptance {
        public Refused(String reason) {
            this(reason, false);
        }
    }
}
