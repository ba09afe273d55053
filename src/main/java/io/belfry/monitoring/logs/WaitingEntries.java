package io.belfry.monitoring.logs;

import io.belfry.broker.topic.StatusLog;
import java.util.ArrayList;
import java.util.List;

/** A buffer of limited size for delivery outcomes that {@link StatusLogWriter} has yet to store. Thread-safe. */
final class WaitingEntries {
    /** About what an entry takes once it is rendered. */
    private static final int ENTRY_BYTES = 512;

    private final long maxBytes;
    private List<StatusLog.Entry> entries = new ArrayList<>();
    private long bytes;

    /** The result of adding an entry, which tells the caller whether to schedule a write. */
    enum Effect {
        REFUSED,
        /** The buffer was empty, so no write is scheduled yet. */
        FIRST,
        /** The buffer is now full enough that it should be written at once. */
        URGENT,
        ADDED
    }

    WaitingEntries(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    /** Successes may fill only half of the buffer, which leaves room for failures. */
    synchronized Effect add(StatusLog.Entry entry) {
        boolean first = entries.isEmpty();
        // The copies of a message share its body.
        boolean shared = !first && entries.get(entries.size() - 1).body().equals(entry.body());
        long before = bytes;
        long after = before + ENTRY_BYTES + (shared ? 0 : entry.body().weight());
        if (after > (entry.delivered() ? maxBytes / 2 : maxBytes)) {
            return Effect.REFUSED;
        }
        entries.add(entry);
        bytes = after;
        if (before < maxBytes / 16 && after >= maxBytes / 16) {
            return Effect.URGENT;
        }
        return first ? Effect.FIRST : Effect.ADDED;
    }

    synchronized List<StatusLog.Entry> takeAll() {
        List<StatusLog.Entry> taken = entries;
        entries = new ArrayList<>();
        bytes = 0;
        return taken;
    }
}
