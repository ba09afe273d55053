package io.belfry.monitoring.metrics;

import io.belfry.broker.shard.Shards;
import io.belfry.broker.state.ShardContext;
import io.belfry.storage.Kind;
import io.belfry.storage.RecordReader;
import io.belfry.storage.Row;
import io.belfry.storage.StoreKeys;
import io.belfry.storage.Transaction;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/** The first shard's store, for threads that may wait. Long work goes a slice at a time, between other callers. */
public final class FirstShard {
    public static final int SLICE = 200;

    private final Shards shards;

    public FirstShard(Shards shards) {
        this.shards = shards;
    }

    /** Returns after the commit. */
    public <T> T ask(Function<ShardContext, T> step) {
        return shards.askFirst(state -> step.apply(state.context())).await();
    }

    public void change(Consumer<Transaction> step) {
        shards.tellFirst(state -> step.accept(state.context().transaction())).await();
    }

    /** Passes the rows of a range to the visitor, on this thread, for as long as it says true. */
    public void scan(byte[] from, byte[] to, Predicate<Row> visitor) {
        byte[] next = from;
        while (true) {
            byte[] start = next;
            List<Row> rows = ask(context -> context.transaction().scan(start, to, SLICE));
            if (!rows.stream().allMatch(visitor) || rows.size() < SLICE) {
                return;
            }
            next = StoreKeys.after(rows.get(SLICE - 1).key());
        }
    }

    public void forEach(byte[] prefix, Consumer<Row> visitor) {
        scan(prefix, StoreKeys.endOf(prefix), row -> {
            visitor.accept(row);
            return true;
        });
    }

    /** For a kind whose values start with the time at which they were written. */
    public void deleteOlderThan(Kind kind, long time) {
        for (byte[] next = kind.prefix(); next.length > 0; ) {
            byte[] start = next;
            next = ask(context -> {
                List<Row> rows = context.transaction().scan(start, StoreKeys.endOf(kind.prefix()), SLICE);
                for (Row row : rows) {
                    if (new RecordReader(row.value()).number() < time) {
                        context.transaction().delete(row.key());
                    }
                }
                return rows.size() < SLICE
                        ? new byte[0]
                        : StoreKeys.after(rows.get(SLICE - 1).key());
            });
        }
    }
}
