package io.belfry.storage;

import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads records in the order of their keys, from a store or through a transaction. */
public interface RecordView {
    int PAGE_ROWS = 1024;

    byte @Nullable [] get(byte[] key);

    /**
     * Reads rows of one kind in order, from the first store key up to but not including the second.
     *
     * @param limit the most rows to return; it must be positive
     */
    List<Row> scan(byte[] from, byte[] to, int limit);

    /** Visits a whole range, a page at a time. */
    default void forEach(byte[] from, byte[] to, Consumer<Row> visitor) {
        List<Row> page;
        byte[] next = from;
        do {
            page = scan(next, to, PAGE_ROWS);
            for (Row row : page) {
                visitor.accept(row);
                next = StoreKeys.after(row.key());
            }
        } while (page.size() == PAGE_ROWS);
    }

    default void forEach(byte[] prefix, Consumer<Row> visitor) {
        forEach(prefix, StoreKeys.endOf(prefix), visitor);
    }
}
