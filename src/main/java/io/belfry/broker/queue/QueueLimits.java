package io.belfry.broker.queue;

/** AWS's limits for SQS. */
public final class QueueLimits {
    public static final int MAX_NAME_LENGTH = 80;
    public static final int MAX_MESSAGE_BYTES = 1 << 20;
    public static final int MAX_ATTRIBUTES = 10;
    public static final int MAX_BATCH_ENTRIES = 10;
    public static final int MAX_DELAY_SECONDS = 900;
    public static final int MAX_VISIBILITY_SECONDS = 43_200;
    public static final int MAX_WAIT_SECONDS = 20;
    public static final int MAX_MOVES_PER_SECOND = 500;
    /** This also bounds the leases that a queue holds in memory. */
    static final int MAX_IN_FLIGHT = 120_000;

    private QueueLimits() {}
}
