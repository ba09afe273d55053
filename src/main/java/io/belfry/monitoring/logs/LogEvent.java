package io.belfry.monitoring.logs;

/** @param position rises within a group, and is never used again under the group's name */
public record LogEvent(long position, long timestampMillis, long ingestedMillis, String message) {}
