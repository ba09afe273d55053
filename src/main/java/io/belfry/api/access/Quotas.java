package io.belfry.api.access;

import io.belfry.common.meter.GuardMeters;
import io.belfry.common.model.Caller;
import io.belfry.common.model.Clock;
import io.belfry.config.Quota;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The configured rates. The first quota that covers a call counts it. They are this process's own, and not stored. */
public final class Quotas {
    /** Callers choose their regions. Past this many allowances, the regions that have none share one. */
    static final int MAX_ALLOWANCES = 10_000;

    private final List<Quota> quotas;
    private final Clock clock;
    private final GuardMeters meters;
    private final Map<Scope, TokenBucket> allowances = new ConcurrentHashMap<>();
    private volatile long nextSweepMillis = Long.MIN_VALUE;

    private record Scope(int quota, String account, String region) {}

    public Quotas(List<Quota> quotas, Clock clock, GuardMeters meters) {
        this.quotas = quotas;
        this.clock = clock;
        this.meters = meters;
    }

    /** Counts one call, or returns the quota that refuses it. */
    public @Nullable Quota take(String action, Caller caller) {
        int index = indexOf(action, caller);
        if (index < 0 || allowance(index, caller).take(clock.monotonicMillis())) {
            return null;
        }
        Quota quota = quotas.get(index);
        meters.countThrottled(new GuardMeters.QuotaName(quota.action(), caller.account()));
        return quota;
    }

    /** For a call that was let in, and turns out to count as several. */
    public void charge(String action, Caller caller, int more) {
        int index = indexOf(action, caller);
        if (index >= 0) {
            allowance(index, caller).charge(more);
        }
    }

    private int indexOf(String action, Caller caller) {
        for (int index = 0; index < quotas.size(); index++) {
            if (quotas.get(index).covers(action, caller)) {
                return index;
            }
        }
        return -1;
    }

    private TokenBucket allowance(int index, Caller caller) {
        Scope scope = new Scope(index, caller.account(), caller.region());
        TokenBucket known = allowances.get(scope);
        if (known != null) {
            return known;
        }
        long now = clock.monotonicMillis();
        if (allowances.size() >= MAX_ALLOWANCES && now >= nextSweepMillis) {
            nextSweepMillis = now + 1000;
            allowances.values().removeIf(allowance -> allowance.isFull(now));
        }
        Quota quota = quotas.get(index);
        return allowances.computeIfAbsent(
                allowances.size() < MAX_ALLOWANCES ? scope : new Scope(index, caller.account(), ""),
                absent -> new TokenBucket(quota.perSecond(), quota.burst(), now));
    }
}
