package io.belfry.common.meter;

/** What is counted for a topic. */
public enum TopicCount implements Count {
    PUBLISHED,
    PUBLISHED_BYTES,
    /** Gauges: the range of sizes since they were last taken. */
    SMALLEST_BYTES,
    LARGEST_BYTES,
    /** Publishes that have been matched against the filters: not duplicates, nor those that wait for their time. */
    FANNED_OUT,
    /** Publishes whose group is not that of the one before. */
    GROUP_CHANGES,
    /** Calls to publish that were refused, apart from the throttled ones. */
    PUBLISH_ERRORS,
    /** Calls to publish that got a retryable refusal. */
    THROTTLED,
    DELIVERED,
    /** As AWS counts them: each failed attempt over HTTP, and each copy that a queue refused. */
    FAILED,
    DEAD_LETTERED,
    DEAD_LETTER_FAILED,
    // A copy that a filter stops is counted in exactly one of these five.
    FILTERED_BY_ATTRIBUTES,
    FILTERED_BY_BODY,
    FILTERED_NO_ATTRIBUTES,
    FILTERED_INVALID_ATTRIBUTES,
    FILTERED_INVALID_BODY,
    REPLAY_DELIVERED,
    REPLAY_FAILED,
    KEPT,
    /** Kept deliveries that went without anyone asking: by age, or to make room. */
    KEPT_EXPIRED;

    @Override
    public Nature nature() {
        return switch (this) {
            case SMALLEST_BYTES -> Nature.LEAST;
            case LARGEST_BYTES -> Nature.MOST;
            default -> Nature.COUNTER;
        };
    }
}
