package io.belfry.storage;

import io.belfry.model.Invariant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A store that lasts as long as the object. Closing it loses nothing, so a shard can reload from it. */
public final class MemoryStore implements Store {
    private final NavigableMap<byte[], byte[]> rows = new TreeMap<>(StoreKeys.ORDER);

    @Override
    public byte @Nullable [] get(byte[] key) {
        return rows.get(key);
    }

    @Override
    public List<Row> scan(byte[] from, byte[] to, int limit) {
        List<Row> found = new ArrayList<>();
        Iterator<Map.Entry<byte[], byte[]>> range =
                rows.subMap(from, to).entrySet().iterator();
        while (found.size() < limit && range.hasNext()) {
            Map.Entry<byte[], byte[]> row = range.next();
            found.add(new Row(row.getKey(), row.getValue()));
        }
        return found;
    }

    @Override
    public void commit(List<Change> changes) {
        for (Change change : changes) {
            byte[] value = change.value();
            if (value == null) {
                rows.remove(change.key());
            } else {
                boolean absent = rows.put(change.key(), value) == null;
                // On disk, a false claim that the key is new would bring a deleted record back.
                Invariant.check(absent || !change.creates(), "inserted a key that exists");
            }
        }
    }

    @Override
    public void close() {}
}
