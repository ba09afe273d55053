package io.belfry.common.meter;

/** What one shard has stored for another, which has not yet confirmed taking it. */
public record OutboxLevel(int source, int target, long messages, long oldestMillis) {}
