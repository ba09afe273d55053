package io.belfry.monitoring.metrics;

import io.belfry.common.meter.Count;
import io.belfry.common.meter.Meter;
import io.belfry.model.Arn;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Watches one resource's meter, and reports what has changed since the last report. */
final class Tracker<C extends Enum<C> & Count> {
    /** How long AWS goes on reporting zeros for a queue that nobody uses. */
    private static final long ACTIVE_MILLIS = Duration.ofHours(6).toMillis();

    private final Arn resource;
    private final Meter<C> meter;
    private final C[] counts;
    private long[] last;
    private boolean holdsMessages;
    private long activeSince;
    private long reportedAt = Long.MIN_VALUE;

    Tracker(Arn resource, Meter<C> meter, C[] counts) {
        this.resource = resource;
        this.meter = meter;
        this.counts = counts;
        this.last = new long[counts.length];
    }

    Arn resource() {
        return resource;
    }

    /** Null if nothing has changed. A queue that holds messages still reports once a minute. */
    @Nullable
    ResourceSample report(long time, long now) {
        if (!hasChanged() && !(holdsMessages && Tier.MINUTES.floor(time) != Tier.MINUTES.floor(reportedAt))) {
            return null;
        }
        long[] values = new long[last.length];
        long[] kept = new long[last.length];
        for (int i = 0; i < values.length; i++) {
            C count = counts[i];
            boolean range = count.isRange();
            values[i] = range ? meter.take(count) : meter.get(count);
            kept[i] = range ? 0 : values[i];
        }
        Source.Change change = new Source.Change(last, values, now);
        last = kept;
        holdsMessages = false;
        Map<Metric, Tally> tallies = new EnumMap<>(Metric.class);
        for (Metric metric : Metric.of(resource)) {
            Tally tally = metric.source().tally(change);
            if (metric.isGauge() ? tally.sum() != 0 : !tally.isEmpty()) {
                tallies.put(metric, tally);
                holdsMessages |= metric.isGauge();
            }
        }
        if (time > reportedAt + ACTIVE_MILLIS) {
            activeSince = time;
        }
        reportedAt = time;
        return new ResourceSample(resource, time, tallies);
    }

    /** Whether the lack of a report over this time means that the metric was zero. */
    boolean wasZero(Metric metric, long from, long to) {
        return to > activeSince && from < reportedAt + ACTIVE_MILLIS && !(holdsMessages && metric.isGauge());
    }

    private boolean hasChanged() {
        for (int i = 0; i < last.length; i++) {
            if (meter.get(counts[i]) != last[i]) {
                return true;
            }
        }
        return false;
    }
}
