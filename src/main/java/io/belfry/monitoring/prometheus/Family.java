package io.belfry.monitoring.prometheus;

/**
 * A metric, without its labels.
 *
 * @param name without the prefix that all share
 */
record Family(String name, String help) {
    /** Prometheus's conventions make the name tell the type. */
    boolean isCounter() {
        return name.endsWith("_total");
    }

    /** Such values are held in milliseconds. */
    boolean isTime() {
        return name.endsWith("_seconds") || name.endsWith("_seconds_total");
    }
}
