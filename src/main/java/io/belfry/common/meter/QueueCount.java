package io.belfry.common.meter;

/** What is counted for a queue. */
public enum QueueCount implements Count {
    /** As on AWS, without the dead letters of other queues. */
    SENT,
    SENT_BYTES,
    /** Gauges: the range of sizes since they were last taken. */
    SMALLEST_BYTES,
    LARGEST_BYTES,
    DEDUPLICATED,
    RECEIVED,
    EMPTY_RECEIVES,
    DELETED,
    /** Messages that outlived the retention period. */
    EXPIRED,
    // The rest are gauges.
    VISIBLE,
    IN_FLIGHT,
    DELAYED,
    /** The wall time at which the oldest message that can be received had an age of zero; 0 if there is none. */
    OLDEST_SINCE_MILLIS,
    GROUPS_IN_FLIGHT;

    @Override
    public Nature nature() {
        return switch (this) {
            case SMALLEST_BYTES -> Nature.LEAST;
            case LARGEST_BYTES -> Nature.MOST;
            case VISIBLE, IN_FLIGHT, DELAYED, OLDEST_SINCE_MILLIS, GROUPS_IN_FLIGHT -> Nature.GAUGE;
            default -> Nature.COUNTER;
        };
    }
}
