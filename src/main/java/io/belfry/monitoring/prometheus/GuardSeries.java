package io.belfry.monitoring.prometheus;

import io.belfry.common.meter.GuardMeters;

/** The metrics of quotas, connection limits and the logs. */
final class GuardSeries {
    private static final Family THROTTLED = new Family("quota_throttled_total", "Requests that a rate quota refused.");
    private static final Family CUT_OFF =
            new Family("connections_cut_off_total", "Connections ended for passing a limit.");

    private GuardSeries() {}

    static void write(GuardMeters meters, Exposition out) {
        out.single(
                "connections",
                "Open connections from clients.",
                meters.connections().get());
        out.single(
                "audit_dropped_total",
                "Audit records that were not written.",
                meters.unaudited().sum());
        out.single(
                "status_logs_dropped_total",
                "Delivery status records that were not stored.",
                meters.statusLogsDropped().sum());
        out.declare(CUT_OFF);
        meters.cutOff().forEach((limit, count) -> out.sample(CUT_OFF, Exposition.labels("limit", limit), count.sum()));
        out.declare(THROTTLED);
        meters.throttled()
                .forEach((quota, count) -> out.sample(
                        THROTTLED,
                        Exposition.labels("quota", quota.action(), "account", quota.account()),
                        count.sum()));
    }
}
