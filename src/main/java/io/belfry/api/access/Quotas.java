package io.belfry.api.access;

import io.belfry.common.meter.GuardMeters;
import io.belfry.config.Quota;
import io.belfry.model.Caller;
import io.belfry.model.Clock;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Enforces the configured rate limits. The first quota that covers a call counts it. The counts are local to this
 * process, and are not stored.
 */
public final class Quotas {
    /** Callers choose their regions. Beyond this many buckets, an account's new regions share one. */
    static final int MAX_BUCKETS = 10_000;

    private final List<Quota> quotas;
    private final Clock clock;
    private final GuardMeters meters;
    private final Map<Scope, TokenBucket> buckets = new ConcurrentHashMap<>();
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
        if (index < 0 || bucket(index, caller).take(clock.monotonicMillis())) {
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
            bucket(index, caller).charge(more);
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

    private TokenBucket bucket(int index, Caller caller) {
        Scope scope = new Scope(index, caller.account(), caller.region());
        TokenBucket known = buckets.get(scope);
        if (known != null) {
            return known;
        }
        long now = clock.monotonicMillis();
        if (buckets.size() >= MAX_BUCKETS && now >= nextSweepMillis) {
            nextSweepMillis = now + 1000;
            buckets.values().removeIf(bucket -> bucket.isFull(now));
        }
        Quota quota = quotas.get(index);
        return buckets.computeIfAbsent(
                buckets.size() < MAX_BUCKETS ? scope : new Scope(index, caller.account(), ""),
                absent -> new TokenBucket(quota.perSecond(), quota.burst(), now));
    }
}
