package io.belfry.monitoring.logs;

import static java.util.Objects.requireNonNull;

import io.belfry.broker.state.ShardContext;
import io.belfry.broker.state.StateMachine;
import io.belfry.model.Arn;
import io.belfry.storage.Kind;
import io.belfry.storage.StoreKeys;
import io.belfry.storage.Transaction;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads and writes the log groups in shard 0's store. Nothing is cached in memory. */
public final class LogGroups implements StateMachine {
    private static final int MAX_SLICE_BYTES = 512 << 10;
    /** A read takes two chunks at least, because the first may hold no event beyond the reader's position. */
    private static final int MIN_SLICE_CHUNKS = 2;

    /** How far ahead another node's clock may be without being taken for wrong. */
    private static final long MAX_SKEW_MILLIS = 60_000;

    private static final int REPAIR_SLICE_CHUNKS = 32;

    private final ShardContext context;
    private final Transaction transaction;

    /** The times of a group's oldest and newest event. */
    public record Span(long firstMillis, long lastMillis, long lastIngestedMillis) {}

    public LogGroups(ShardContext context) {
        this.context = context;
        this.transaction = context.transaction();
    }

    public @Nullable LogGroup find(Arn arn) {
        byte[] stored = transaction.get(keyOf(arn));
        return stored == null ? null : LogGroup.decode(stored);
    }

    /** Lists the groups whose ARN starts with the prefix, in order, starting at the ARN {@code from}. */
    public List<LogGroup> list(String prefix, String from, int limit) {
        return transaction.scan(Kind.LOG_GROUP.key(from), StoreKeys.endOf(Kind.LOG_GROUP.key(prefix)), limit).stream()
                .map(row -> LogGroup.decode(row.value()))
                .toList();
    }

    public Span spanOf(LogGroup group) {
        Chunk last = chunk(group, group.endChunk() - 1);
        return new Span(chunk(group, group.firstChunk()).firstMillis(), last.lastMillis(), last.ingestedMillis());
    }

    /** Does a bounded amount of work, however much the query covers. */
    public LogSlice read(LogGroup group, LogQuery query) {
        long from = firstWhere(group, chunk -> chunk.lastMillis() >= query.startMillis());
        long to = firstWhere(group, chunk -> chunk.firstMillis() >= query.endMillis());
        if (query.forward()) {
            from = Math.max(from, query.position() / Chunk.MAX_EVENTS);
        } else {
            to = Math.min(to, query.position() / Chunk.MAX_EVENTS + 1);
        }
        Map<Long, Chunk> chunks = new TreeMap<>();
        int bytes = 0;
        while (from < to && (bytes < MAX_SLICE_BYTES || chunks.size() < MIN_SLICE_CHUNKS)) {
            long number = query.forward() ? from++ : --to;
            Chunk chunk = chunk(group, number);
            chunks.put(number, chunk);
            bytes += chunk.sealed().length;
        }
        return new LogSlice(query, chunks, from < to);
    }

    /**
     * Returns the number of bytes that the stored chunk takes.
     *
     * @param freshNumber the chunk's number if the group is new; it must be above any that an earlier group of this
     *     name used
     */
    int append(Arn arn, Chunk chunk, long freshNumber) {
        LogGroup group = find(arn);
        long notBefore = group == null ? 0 : lastMillisAfterRepair(group);
        if (group == null) {
            group = new LogGroup(arn, context.nextNumber(), chunk.firstMillis(), freshNumber, freshNumber, 0);
        }
        byte[] stored = chunk.noEarlierThan(notBefore).encode();
        transaction.insert(group.keyOfChunk(group.endChunk()), stored);
        transaction.put(keyOf(arn), group.withNewest(stored.length).encode());
        return stored.length;
    }

    void dropOldest(Arn arn, int bytes) {
        LogGroup group = requireNonNull(find(arn));
        transaction.delete(group.keyOfChunk(group.firstChunk()));
        if (group.firstChunk() + 1 == group.endChunk()) {
            transaction.delete(keyOf(arn));
        } else {
            transaction.put(keyOf(arn), group.withoutOldest(bytes).encode());
        }
    }

    /**
     * Times never go back within a group, so events from a clock that was fast would drag all later ones into the
     * future. Those are moved to the present, a few chunks with each append.
     */
    private long lastMillisAfterRepair(LogGroup group) {
        long now = context.checkedClock().latest();
        long last = chunk(group, group.endChunk() - 1).lastMillis();
        if (last <= now + MAX_SKEW_MILLIS) {
            return last;
        }
        long from = firstWhere(group, chunk -> chunk.lastMillis() > now);
        long to = Math.min(group.endChunk(), from + REPAIR_SLICE_CHUNKS);
        for (long number = from; number < to; number++) {
            transaction.put(
                    group.keyOfChunk(number),
                    chunk(group, number).noLaterThan(now).encode());
        }
        return to == group.endChunk() ? now : last;
    }

    /** Finds, by binary search, the number of the first chunk for which the test holds. */
    private long firstWhere(LogGroup group, Predicate<Chunk> test) {
        long low = group.firstChunk();
        long high = group.endChunk();
        while (low < high) {
            long middle = (low + high) >>> 1;
            if (test.test(chunk(group, middle))) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }

    private Chunk chunk(LogGroup group, long number) {
        return Chunk.decode(requireNonNull(transaction.get(group.keyOfChunk(number))));
    }

    private static byte[] keyOf(Arn group) {
        return Kind.LOG_GROUP.key(group.toString());
    }
}
