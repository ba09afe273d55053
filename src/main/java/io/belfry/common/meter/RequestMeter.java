package io.belfry.common.meter;

import static java.util.Objects.requireNonNullElse;

import io.belfry.common.model.ErrorCode;
import java.util.Arrays;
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

    public record Reading(long[] buckets, long totalMillis, Map<String, Long> errors) {}

    RequestMeter() {
        Arrays.setAll(buckets, bucket -> new LongAdder());
    }

    /** For every answer, an error too. */
    public void answered(long millis) {
        int bucket = 0;
        while (bucket < BOUNDS_MILLIS.length && millis > BOUNDS_MILLIS[bucket]) {
            bucket++;
        }
        buckets[bucket].increment();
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
        return new Reading(Arrays.stream(buckets).mapToLong(LongAdder::sum).toArray(), totalMillis.sum(), errors());
    }

    /** Adds what another node has counted between two readings. */
    void add(@Nullable Reading earlier, Reading now) {
        Reading before = requireNonNullElse(earlier, new Reading(new long[buckets.length], 0, Map.of()));
        for (int bucket = 0; bucket < buckets.length; bucket++) {
            buckets[bucket].add(now.buckets[bucket] - before.buckets[bucket]);
        }
        totalMillis.add(now.totalMillis - before.totalMillis);
        now.errors.forEach((code, count) -> errors.computeIfAbsent(code, absent -> new LongAdder())
                .add(count - before.errors.getOrDefault(code, 0L)));
    }
}
