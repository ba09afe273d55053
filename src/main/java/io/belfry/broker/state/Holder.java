package io.belfry.broker.state;

import io.belfry.model.Arn;

/**
 * A range of records that hold bodies, and the queue or topic that is charged for them.
 *
 * @param generation the range's generation, or 0 for what the owner is charged outside its own ranges
 * @param kept whether the records also count against the budget for kept deliveries
 */
public record Holder(Arn owner, long generation, boolean kept) {
    public static Holder of(Arn owner, long generation) {
        return new Holder(owner, generation, false);
    }

    /** For copies on their way to a queue, and for the bodies that a topic's copies share. */
    public static Holder outsideRanges(Arn owner) {
        return of(owner, 0);
    }
}
