package io.belfry.monitoring.metrics;

import static java.util.Objects.requireNonNullElse;

import io.belfry.broker.state.Scan;
import io.belfry.broker.state.ShardContext;
import io.belfry.broker.state.StateMachine;
import io.belfry.model.Arn;
import io.belfry.storage.Kind;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import io.belfry.storage.Row;
import io.belfry.storage.StoreKeys;
import io.belfry.storage.Transaction;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The stored points of all metrics, and the index of the resources that have any. */
final class MetricRecords implements StateMachine {
    private final ShardContext context;
    private final Transaction transaction;

    /** A resource's metrics at one time. They are decoded later, away from the shard's thread. */
    record Point(long time, byte[] encoded) {}

    record IndexEntry(long lastSampleMillis, Arn resource) {}

    MetricRecords(ShardContext context) {
        this.context = context;
        this.transaction = context.transaction();
    }

    void add(ResourceSample sample) {
        for (Tier tier : Tier.values()) {
            byte[] key = tier.key(sample.resource(), sample.time());
            byte[] stored = transaction.get(key);
            transaction.put(key, sample.encodeOver(stored));
            if (stored == null && tier == Tier.MINUTES) {
                transaction.put(
                        Kind.METRIC_RESOURCE.key(sample.resource().toString()),
                        new RecordWriter()
                                .number(sample.time())
                                .arn(sample.resource())
                                .toBytes());
            }
        }
    }

    /** Reads with one seek, and so only from the segment in which the time {@code from} lies. */
    List<Point> points(Tier tier, Arn resource, long from, long before, int limit) {
        long segment = from / tier.segmentMillis;
        return transaction.scan(tier.key(segment, resource, from), tier.key(segment, resource, before), limit).stream()
                .map(row -> new Point(Tier.timeOf(row.key()), row.value()))
                .toList();
    }

    Scan.Slice<IndexEntry> resources(String from, String before, @Nullable Scan rest) {
        return requireNonNullElse(rest, new Scan(Kind.METRIC_RESOURCE.key(from), Kind.METRIC_RESOURCE.key(before)))
                .read(context, row -> {
                    RecordReader in = new RecordReader(row.value());
                    return new IndexEntry(in.number(), in.arn());
                });
    }

    Scan.Slice<Boolean> forgetResourcesBefore(long time, @Nullable Scan rest) {
        return requireNonNullElse(rest, Scan.of(Kind.METRIC_RESOURCE.prefix())).deleteOlderThan(context, time);
    }

    /** Returns the segment that went, or the upper bound if there was none. */
    long discardFirstSegment(Tier tier, long from, long before) {
        List<Row> first = transaction.scan(tier.kind.key(from), tier.kind.key(before), 1);
        if (first.isEmpty()) {
            return before;
        }
        long segment = StoreKeys.generationOf(first.get(0).key());
        context.reaper().discard(tier.kind.key(segment));
        return segment;
    }
}
