package io.belfry.monitoring.alarms;

import io.belfry.monitoring.metrics.MetricHistory;
import io.belfry.monitoring.metrics.Tally;
import io.belfry.monitoring.metrics.TimeRange;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;

/** Evaluates every alarm against its metrics, and records the changes of state. */
public final class Evaluator {
    /** This many alarms share their reads from the shard, and one commit. */
    private static final int GROUP = 50;
    /** A state that was set by hand lasts at least this long, so that whoever set it can see it. */
    private static final long HOLD_MILLIS = 10_000;

    private Evaluator() {}

    public static void evaluate(Alarms alarms, MetricHistory history, long recordedUntil, long now) {
        List<Alarm> due = alarms.list("").stream()
                .filter(alarm -> !alarm.status().byHand()
                        || Math.abs(now - alarm.status().sinceMillis()) >= HOLD_MILLIS)
                .toList();
        for (int start = 0; start < due.size(); start += GROUP) {
            List<Alarm> group = due.subList(start, Math.min(due.size(), start + GROUP));
            List<MetricHistory.Request> requests = new ArrayList<>();
            for (Alarm alarm : group) {
                requests.addAll(
                        alarm.definition().queries().requests(alarm.definition().windowAt(recordedUntil)));
            }
            Iterator<NavigableMap<Long, Tally>> answers =
                    history.readForAlarms(requests).iterator();
            Map<Alarm, Alarm.Status> changes = new LinkedHashMap<>();
            for (Alarm alarm : group) {
                AlarmDefinition definition = alarm.definition();
                TimeRange window = definition.windowAt(recordedUntil);
                AlarmRule.Verdict verdict = definition
                        .rule()
                        .judge(
                                definition.queries().evaluate(window, answers).get(0),
                                window.end(),
                                definition.period() * 1000L);
                if (verdict != null && verdict.state() != alarm.status().state()) {
                    String warning =
                            definition.watchesUnknownMetric() ? " It watches a metric that Belfry does not have." : "";
                    changes.put(alarm, new Alarm.Status(verdict.state(), verdict.reason() + warning, null, now, false));
                }
            }
            if (!changes.isEmpty()) {
                alarms.enter(changes);
            }
        }
    }
}
