package io.belfry.monitoring.metrics;

import io.belfry.model.Arn;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The metrics of one resource at one time. A metric that is left out had no samples, or is a gauge at zero. */
record ResourceSample(Arn resource, long time, Map<Metric, Tally> tallies) {
    private static final Metric[] METRICS = Metric.values();

    static Map<Metric, Tally> decode(byte[] stored) {
        Map<Metric, Tally> tallies = new EnumMap<>(Metric.class);
        RecordReader in = new RecordReader(stored);
        for (int left = in.integer(); left > 0; left--) {
            tallies.put(in.choice(METRICS), new Tally(in.number(), in.number(), in.number(), in.number()));
        }
        return tallies;
    }

    /** The stored form of this sample, added to what is already stored for its time. */
    byte[] encodeOver(byte @Nullable [] stored) {
        Map<Metric, Tally> merged = stored == null ? new EnumMap<>(Metric.class) : decode(stored);
        merged.keySet().removeIf(Metric::isGauge);
        tallies.forEach((metric, tally) -> merged.merge(metric, tally, Tally::plus));
        RecordWriter out = new RecordWriter().number(merged.size());
        merged.forEach((metric, tally) -> out.choice(metric)
                .number(tally.count())
                .number(tally.sum())
                .number(tally.minimum())
                .number(tally.maximum()));
        return out.toBytes();
    }
}
