package io.belfry.broker.state;

import io.belfry.storage.RecordReader;
import io.belfry.storage.Row;
import io.belfry.storage.StoreKeys;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What is left of a walk through a range of records. It is read a slice at a time, so that other callers get their turn. */
public record Scan(byte[] from, byte[] to) {
    public static final int SLICE = 200;

    /** @param rest null at the end of the range */
    public record Slice<T>(List<T> items, @Nullable Scan rest) {}

    public static Scan of(byte[] prefix) {
        return new Scan(prefix, StoreKeys.endOf(prefix));
    }

    public <T> Slice<T> read(ShardContext context, Function<Row, T> decode) {
        List<Row> rows = context.transaction().scan(from, to, SLICE);
        Scan rest = rows.size() < SLICE
                ? null
                : new Scan(StoreKeys.after(rows.get(SLICE - 1).key()), to);
        return new Slice<>(rows.stream().map(decode).toList(), rest);
    }

    /**
     * Deletes the old records of one slice, and says for each record whether it was deleted. Their values must start
     * with the time at which they were written.
     */
    public Slice<Boolean> deleteOlderThan(ShardContext context, long time) {
        return read(context, row -> {
            boolean old = new RecordReader(row.value()).number() < time;
            if (old) {
                context.transaction().delete(row.key());
            }
            return old;
        });
    }
}
