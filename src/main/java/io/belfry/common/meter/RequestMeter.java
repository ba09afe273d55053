package io.belfry.common.meter;

import static java.util.Objects.requireNonNullElse;

import io.belfry.model.ErrorCode;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** How often one action was answered, how fast, and with which errors. Any thread may read and write it. */
public final class RequestMeter {
    /** The upper bounds of the buckets. One more bucket takes the rest. */
    private static final long[] BOUNDS_MILLIS = {1, 2, 5, 10, 25, 50, 100, 250, 500, 1000, 2500, 10_000, 25_000};

    private final LongAdder[] buckets = new LongAdder[BOUNDS_MILLIS.length + 1];
    private final LongAdder totalMillis = new LongAdder();
    private final Map<String, LongAdder> errors = new ConcurrentHashMap<>();

    /** @param atMost for each bound in rising order, how many requests took no longer */
    public record Latency(Map<Long, Long> atMost, long count, long totalMillis) {}

    /** @param buckets by the upper bound of each, so that a node with other bounds can still add them up */
    public record Reading(Map<Long, Long> buckets, long totalMillis, Map<String, Long> errors) {}

    RequestMeter() {
        Arrays.setAll(buckets, bucket -> new LongAdder());
    }

    /** Called for every answer, including errors. */
    public void answered(long millis) {
        bucketFor(millis).increment();
        if (millis > 0) {
            totalMillis.add(millis);
        }
    }

    public void failed(ErrorCode error) {
        errors.computeIfAbsent(error.code(), absent -> new LongAdder()).increment();
    }

    public Latency latency() {
        Map<Long, Long> atMost = new LinkedHashMap<>();
        long count = 0;
        for (int bucket = 0; bucket < BOUNDS_MILLIS.length; bucket++) {
            count += buckets[bucket].sum();
            atMost.put(BOUNDS_MILLIS[bucket], count);
        }
        return new Latency(atMost, count + buckets[BOUNDS_MILLIS.length].sum(), totalMillis.sum());
    }

    /** By AWS's error code. */
    public Map<String, Long> errors() {
        Map<String, Long> counts = new TreeMap<>();
        errors.forEach((code, count) -> counts.put(code, count.sum()));
        return counts;
    }

    Reading read() {
        Map<Long, Long> byBound = new HashMap<>();
        for (int bucket = 0; bucket < buckets.length; bucket++) {
            byBound.put(bucket < BOUNDS_MILLIS.length ? BOUNDS_MILLIS[bucket] : Long.MAX_VALUE, buckets[bucket].sum());
        }
        return new Reading(byBound, totalMillis.sum(), errors());
    }

    private LongAdder bucketFor(long millis) {
        int bucket = 0;
        while (bucket < BOUNDS_MILLIS.length && millis > BOUNDS_MILLIS[bucket]) {
            bucket++;
        }
        return buckets[bucket];
    }

    /** Adds what another node has counted between two readings. */
    void add(@Nullable Reading earlier, Reading now) {
        Reading before = requireNonNullElse(earlier, new Reading(Map.of(), 0, Map.of()));
        now.buckets.forEach((bound, count) -> bucketFor(bound).add(count - before.buckets.getOrDefault(bound, 0L)));
        totalMillis.add(now.totalMillis - before.totalMillis);
        now.errors.forEach((code, count) -> errors.computeIfAbsent(code, absent -> new LongAdder())
                .add(count - before.errors.getOrDefault(code, 0L)));
    }
}
