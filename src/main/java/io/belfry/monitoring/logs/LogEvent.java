package io.belfry.monitoring.logs;

/**
 * One event of a log group.
 *
 * @param position rises within a group, and is never reused, even by a later group of the same name
 */
public record LogEvent(long position, long timestampMillis, long ingestedMillis, String message) {}
