package io.belfry.monitoring.prometheus;

/**
 * A Prometheus metric family: a metric's name and help text, without labels.
 *
 * @param name without the prefix that all share
 */
record Family(String name, String help) {
    /** By Prometheus's convention, the name's suffix gives the type. */
    boolean isCounter() {
        return name.endsWith("_total");
    }

    /** A time is held in milliseconds and written in seconds. */
    boolean isTime() {
        return name.endsWith("_seconds") || name.endsWith("_seconds_total");
    }
}
