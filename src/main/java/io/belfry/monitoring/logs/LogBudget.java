package io.belfry.monitoring.logs;

import static java.util.Objects.requireNonNull;

import io.belfry.broker.state.ShardContext;
import io.belfry.broker.state.StateMachine;
import io.belfry.model.Arn;
import io.belfry.storage.Kind;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import io.belfry.storage.StoreKeys;
import java.time.Duration;

/**
 * Adds chunks to their log groups, and drops the oldest chunks of all groups when they expire or room is needed.
 * Successes and failures have separate budgets, so that a flood of one kind cannot push out the other. An instance is
 * used for one shard step only.
 */
public final class LogBudget implements StateMachine {
    public static final int RETENTION_DAYS = 7;

    static final long MAX_BYTES = 256L << 20;

    private static final long RETENTION_MILLIS = Duration.ofDays(RETENTION_DAYS).toMillis();
    /**
     * What a chunk costs apart from its value: its store key, its record in this budget, and perhaps a group of its
     * own.
     */
    private static final int OVERHEAD_BYTES = 256;

    private final ShardContext context;
    private final LogGroups groups;
    private final long maxBytes;
    private final byte[] storeKey;
    private long first;
    private long end;
    private long bytes;

    LogBudget(ShardContext context, boolean successes, long maxBytes) {
        this.context = context;
        this.groups = new LogGroups(context);
        this.maxBytes = maxBytes;
        this.storeKey = Kind.LOG_ORDER.key(successes ? 1 : 0);
        byte[] stored = context.transaction().get(storeKey);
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
                        StoreKeys.append(storeKey, end++),
                        new RecordWriter()
                                .number(context.now())
                                .arn(group)
                                .number(size)
                                .toBytes());
        bytes += size + OVERHEAD_BYTES;
        save();
    }

    /** Drops a limited number of chunks that have expired or exceed the budget. Returns whether more may be due. */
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
        byte[] oldest = StoreKeys.append(storeKey, first);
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
                        storeKey,
                        new RecordWriter()
                                .number(first)
                                .number(end)
                                .number(bytes)
                                .toBytes());
    }
}
