package io.belfry.broker.queue;

import io.belfry.storage.RecordReader;
import io.belfry.storage.Row;

/** A queue's record of a message, for tests in other packages. */
public record StoredEntry(CopyHeader header, long visibleAt) {
    public static StoredEntry of(Row row) {
        QueueEntry entry = QueueEntry.decode(0, new RecordReader(row.value()));
        return new StoredEntry(entry.header, entry.visibleAt);
    }
}
