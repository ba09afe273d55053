package io.belfry.broker.queue;

/** What came of deleting a message, or changing its visibility, by a receipt. */
public enum ReceiptOutcome {
    DONE,
    /** The receipt is for another queue. */
    FOREIGN,
    /** A FIFO queue's receipt holds only while its lease does. */
    EXPIRED,
    /** The message is no longer in the queue. */
    GONE,
    /** The lease would end more than twelve hours after the receive. */
    TOO_LONG
}
