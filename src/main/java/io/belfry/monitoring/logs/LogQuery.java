package io.belfry.monitoring.logs;

/**
 * Which events of a group to read.
 *
 * @param endMillis the first time that is left out
 * @param position a forward query reads the events from this position on, and a backward one those before it
 */
public record LogQuery(long startMillis, long endMillis, long position, boolean forward) {
    boolean covers(LogEvent event) {
        return event.timestampMillis() >= startMillis
                && event.timestampMillis() < endMillis
                && (event.position() >= position) == forward;
    }
}
