package io.belfry.broker.queue;

/** How many messages a queue holds. Those behind a blocked FIFO group count as visible. */
public record QueueCounts(long visible, long inFlight, long delayed) {}
