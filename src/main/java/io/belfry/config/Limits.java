package io.belfry.config;

import org.jspecify.annotations.Nullable;

/** Limits on the connections, time, memory and disk that clients may take up. */
public record Limits(
        int connections,
        int slowClientSeconds,
        long halfReadBytes,
        long unsentBytes,
        long workBytes,
        @Nullable Long diskBytes) {
    static Limits read(Section keys) {
        long heapMegabytes = Runtime.getRuntime().maxMemory() >> 20;
        int diskMegabytes = keys.get("disk-megabytes").integer(1, Integer.MAX_VALUE, 0);
        return new Limits(
                keys.get("connections").integer(1, 1_000_000, 10_000),
                keys.get("slow-client-seconds").integer(1, 300, 20),
                bytes(keys.get("half-read-megabytes"), Math.min(32, heapMegabytes / 8)),
                bytes(keys.get("unsent-megabytes"), Math.min(128, heapMegabytes / 4)),
                bytes(keys.get("work-megabytes"), Math.max(1, Math.min(8, heapMegabytes / 32))),
                diskMegabytes == 0 ? null : (long) diskMegabytes << 20);
    }

    private static long bytes(ConfigValue megabytes, long fallback) {
        return (long) megabytes.integer(1, 100_000, (int) fallback) << 20;
    }
}
