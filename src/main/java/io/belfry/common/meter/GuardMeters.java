package io.belfry.common.meter;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;

/** Counts what quotas and connection limits have refused, and what the logs have dropped. Any thread may use it. */
public final class GuardMeters {
    private final AtomicInteger connections = new AtomicInteger();
    private final Map<String, LongAdder> cutOff = new ConcurrentHashMap<>();
    private final Map<QuotaName, LongAdder> throttled = new ConcurrentHashMap<>();
    private final LongAdder unaudited = new LongAdder();
    private final LongAdder statusLogsDropped = new LongAdder();

    /** @param action as the quota names it */
    public record QuotaName(String action, String account) {}

    /** @param throttled by the quota's action, and then by account */
    public record Reading(
            int connections,
            Map<String, Long> cutOff,
            Map<String, Map<String, Long>> throttled,
            long unaudited,
            long statusLogsDropped) {
        static final Reading NONE = new Reading(0, Map.of(), Map.of(), 0, 0);
    }

    public AtomicInteger connections() {
        return connections;
    }

    /** Connections that the server ended, by the limit that they exceeded. */
    public Map<String, LongAdder> cutOff() {
        return cutOff;
    }

    public Map<QuotaName, LongAdder> throttled() {
        return throttled;
    }

    public LongAdder unaudited() {
        return unaudited;
    }

    public LongAdder statusLogsDropped() {
        return statusLogsDropped;
    }

    public void countCutOff(String limit) {
        cutOff.computeIfAbsent(limit, absent -> new LongAdder()).increment();
    }

    public void countThrottled(QuotaName quota) {
        throttled.computeIfAbsent(quota, absent -> new LongAdder()).increment();
    }

    Reading read() {
        Map<String, Long> byLimit = new HashMap<>();
        cutOff.forEach((limit, count) -> byLimit.put(limit, count.sum()));
        Map<String, Map<String, Long>> byAction = new HashMap<>();
        throttled.forEach((quota, count) -> byAction.computeIfAbsent(quota.action, absent -> new HashMap<>())
                .put(quota.account, count.sum()));
        return new Reading(connections.get(), byLimit, byAction, unaudited.sum(), statusLogsDropped.sum());
    }

    /** Adds what another node has counted between two readings. */
    void addCounts(Reading before, Reading now) {
        unaudited.add(now.unaudited - before.unaudited);
        statusLogsDropped.add(now.statusLogsDropped - before.statusLogsDropped);
        now.cutOff.forEach((limit, count) -> cutOff.computeIfAbsent(limit, absent -> new LongAdder())
                .add(count - before.cutOff.getOrDefault(limit, 0L)));
        now.throttled.forEach((action, byAccount) -> byAccount.forEach((account, count) -> throttled
                .computeIfAbsent(new QuotaName(action, account), absent -> new LongAdder())
                .add(count - before.throttled.getOrDefault(action, Map.of()).getOrDefault(account, 0L))));
    }
}
