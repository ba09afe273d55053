package io.belfry.monitoring.metrics;

import io.belfry.model.Arn;
import io.belfry.storage.Kind;
import io.belfry.storage.StoreKeys;
import java.time.Duration;

/**
 * The two resolutions at which points are stored. Points are grouped by time into segments, each of which expires as a
 * whole.
 */
public enum Tier {
    TEN_SECONDS(Kind.METRIC_TEN_SECONDS, Duration.ofSeconds(10), Duration.ofHours(1), Duration.ofHours(3)),
    MINUTES(Kind.METRIC_MINUTE, Duration.ofMinutes(1), Duration.ofDays(1), Duration.ofDays(15));

    final Kind kind;
    final long stepMillis;
    final long segmentMillis;
    final long retentionMillis;

    Tier(Kind kind, Duration step, Duration segment, Duration retention) {
        this.kind = kind;
        this.stepMillis = step.toMillis();
        this.segmentMillis = segment.toMillis();
        this.retentionMillis = retention.toMillis();
    }

    public long floor(long time) {
        return time - Math.floorMod(time, stepMillis);
    }

    public long ceiling(long time) {
        return floor(time + stepMillis - 1);
    }

    byte[] key(long segment, Arn resource, long time) {
        return StoreKeys.append(StoreKeys.append(kind.key(segment), resource.toString()), time);
    }

    byte[] key(Arn resource, long time) {
        return key(time / segmentMillis, resource, floor(time));
    }

    static long timeOf(byte[] key) {
        return StoreKeys.numberAt(key, key.length - Long.BYTES);
    }
}
