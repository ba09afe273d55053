package io.belfry.monitoring.logs;

import static java.util.Objects.requireNonNull;

import io.belfry.broker.state.ShardContext;
import io.belfry.common.model.Arn;
import io.belfry.storage.Kind;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import io.belfry.storage.StoreKeys;
import java.time.Duration;

/**
 * Adds chunks to their groups, and drops the oldest of all by age or to make room. Successes and failures have a budget
 * each, so that a flood of the one cannot push out the other. An instance serves one step.
 */
public final class LogBudget {
    public static final int RETENTION_DAYS = 7;

    static final long MAX_BYTES = 256L << 20;

    private static final long RETENTION_MILLIS = Duration.ofDays(RETENTION_DAYS).toMillis();
    /** What a chunk costs apart from its value: its key, its record here, and perhaps a group of its own. */
    private static final int OVERHEAD_BYTES = 256;

    private final ShardContext context;
    private final LogGroups groups;
    private final long maxBytes;
    private final byte[] key;
    private long first;
    private long end;
    private long bytes;

    LogBudget(ShardContext context, boolean successes, long maxBytes) {
        this.context = context;
        this.groups = new LogGroups(context);
        this.maxBytes = maxBytes;
        this.key = Kind.LOG_ORDER.key(successes ? 1 : 0);
        byte[] stored = context.transaction().get(key);
        if (stored != null) {
            RecordReader in = new RecordReader(stored);
            first = in.number();
            end = in.number();
            bytes = in.number();
        }
    }

    void add(Arn group, Chunk chunk) {
        int size = groups.append(group, chunk, end);
        context.transaction()
                .insert(
                        StoreKeys.append(key, end++),
                        new RecordWriter()
                                .number(context.now())
                                .arn(group)
                                .number(size)
                                .toBytes());
        bytes += size + OVERHEAD_BYTES;
        save();
    }

    /** Drops a slice of what has to go. Returns whether there may be more. */
    boolean trim() {
        int dropped = 0;
        while (dropped < ShardContext.SLICE && first < end && dropOldestIfDue()) {
            dropped++;
        }
        if (dropped > 0) {
            save();
        }
        return dropped == ShardContext.SLICE;
    }

    private boolean dropOldestIfDue() {
        byte[] oldest = StoreKeys.append(key, first);
        RecordReader in = new RecordReader(requireNonNull(context.transaction().get(oldest)));
        long expiresAt = in.number() + RETENTION_MILLIS;
        if (bytes <= maxBytes && expiresAt > context.now()) {
            return false;
        }
        Arn group = in.arn();
        int size = in.integer();
        groups.dropOldest(group, size);
        context.transaction().delete(oldest);
        first++;
        bytes -= size + OVERHEAD_BYTES;
        return true;
    }

    private void save() {
        context.transaction()
                .put(
                        key,
                        new RecordWriter()
                                .number(first)
                                .number(end)
                                .number(bytes)
                                .toBytes());
    }
}
