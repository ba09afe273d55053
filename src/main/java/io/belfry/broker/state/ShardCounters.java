package io.belfry.broker.state;

import io.belfry.storage.Change;
import io.belfry.storage.Kind;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import io.belfry.storage.Store;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The last number that a shard gave, and its two times, as of its latest commit. */
public record ShardCounters(long lastNumber, long steadyMillis, long wallMillis) {
    /** More than a shard can give. At this rate the 50 bits that a body's id has for a number last 35 years. */
    private static final long NUMBERS_PER_MILLI = 1000;

    /** The age of a backup is told from two clocks, so it is believed only within these bounds. */
    private static final long LEAST_AGE_MILLIS = Duration.ofHours(1).toMillis();

    private static final long GREATEST_AGE_MILLIS = Duration.ofDays(365).toMillis();

    /** Null if the shard has never committed. */
    static @Nullable ShardCounters readFrom(Store store) {
        byte[] stored = store.get(Kind.SHARD.prefix());
        if (stored == null) {
            return null;
        }
        RecordReader in = new RecordReader(stored);
        return new ShardCounters(in.number(), in.number(), in.number());
    }

    /**
     * Makes a restored shard pass over the numbers that the original may have given since the backup. Consumers still
     * hold receipt handles with those numbers, which would otherwise delete new messages.
     */
    public static void skipNumbersSinceBackup(Store restored, long nowMillis) {
        ShardCounters old = readFrom(restored);
        if (old != null) {
            long age = Math.min(LEAST_AGE_MILLIS + Math.max(0, nowMillis - old.wallMillis), GREATEST_AGE_MILLIS);
            var skipped = new ShardCounters(old.lastNumber + age * NUMBERS_PER_MILLI, old.steadyMillis, old.wallMillis);
            restored.commit(List.of(new Change(Kind.SHARD.prefix(), skipped.encode())));
        }
    }

    byte[] encode() {
        return new RecordWriter()
                .number(lastNumber)
                .number(steadyMillis)
                .number(wallMillis)
                .toBytes();
    }
}
