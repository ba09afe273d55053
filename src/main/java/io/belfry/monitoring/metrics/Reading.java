package io.belfry.monitoring.metrics;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** One series being read from the store and gathered into periods. */
final class Reading {
    private static final long MINUTE = Tier.MINUTES.stepMillis;

    private final Series series;
    private final TimeRange window;
    private final long length;
    private final long first;
    private final long last;
    /** For counts, by period. For a gauge, its latest value in each minute, or in each period if those are shorter. */
    private final NavigableMap<Long, Tally> gathered = new TreeMap<>();

    private long cursor;

    Reading(Series series, int period, TimeRange window, long now) {
        this.series = series;
        this.window = window;
        this.length = window.lengthOf(period);
        this.first = window.first(length);
        this.last = Math.min(window.last(length), now + 1);
        this.cursor =
                Math.max(Math.max(0, now - window.tier().retentionMillis), carriesOver() ? first - MINUTE : first);
    }

    Series series() {
        return series;
    }

    boolean isDone() {
        return cursor >= last;
    }

    /** Runs on the shard's thread, and costs one seek. */
    List<MetricRecords.Point> fetch(MetricRecords records, int limit) {
        Tier tier = window.tier();
        List<MetricRecords.Point> points = records.points(tier, series.resource(), cursor, last, limit);
        cursor = points.size() < limit
                ? (cursor / tier.segmentMillis + 1) * tier.segmentMillis
                : points.get(limit - 1).time() + 1;
        return points;
    }

    void add(MetricRecords.Point point) {
        Metric metric = series.metric();
        long time = point.time();
        Tally tally = ResourceSample.decode(point.encoded()).get(metric);
        if (metric.isGauge()) {
            gathered.put(window.startOf(time, Math.min(length, MINUTE)), requireNonNullElse(tally, Tally.ZERO));
        } else {
            gathered.merge(window.startOf(time, length), requireNonNullElse(tally, Tally.NONE), Tally::plus);
        }
    }

    /** By the start of each period that has data. */
    NavigableMap<Long, Tally> periods() {
        NavigableMap<Long, Tally> periods = new TreeMap<>();
        if (carriesOver()) {
            for (long start = first; start < window.to(); start += length) {
                Map.Entry<Long, Tally> latest = gathered.floorEntry(start);
                if (latest != null && start - latest.getKey() <= MINUTE) {
                    periods.put(start, latest.getValue());
                }
            }
            return periods;
        }
        gathered.forEach((time, tally) -> {
            if (tally.count() > 0 || series.metric().hasZero()) {
                periods.merge(window.startOf(time, length), tally.count() > 0 ? tally : Tally.ZERO, Tally::plus);
            }
        });
        return periods;
    }

    /** Adds the zeros that AWS would have stored for a queue in use. */
    void fill(NavigableMap<Long, Tally> periods, Tracker<?> tracker) {
        for (long start = first; start < window.to(); start += length) {
            if (series.metric().hasZero() && tracker.wasZero(series.metric(), start, start + length)) {
                periods.putIfAbsent(start, Tally.ZERO);
            }
        }
    }

    /** A gauge that stands still is stored once a minute, and holds for the shorter periods in between. */
    private boolean carriesOver() {
        return series.metric().isGauge() && length < MINUTE;
    }
}
