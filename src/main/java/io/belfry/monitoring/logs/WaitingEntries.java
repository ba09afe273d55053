package io.belfry.monitoring.logs;

import io.belfry.broker.topic.StatusLog;
import java.util.ArrayList;
import java.util.List;

/** Outcomes on their way from the shards to the writer, within a bound of memory. Any thread may use it. */
final class WaitingEntries {
    /** About what an entry takes once it is rendered. */
    private static final int ENTRY_BYTES = 512;

    private final long maxBytes;
    private List<StatusLog.Entry> entries = new ArrayList<>();
    private long bytes;

    /** What the one who added an entry has to do. */
    enum Effect {
        REFUSED,
        /** It is the first, so nobody has planned to write it. */
        FIRST,
        /** With it so much waits that writing should not be put off. */
        URGENT,
        JOINED
    }

    WaitingEntries(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    /** Successes may fill only half, which leaves room for failures. */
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
        return first ? Effect.FIRST : Effect.JOINED;
    }

    synchronized List<StatusLog.Entry> takeAll() {
        List<StatusLog.Entry> taken = entries;
        entries = new ArrayList<>();
        bytes = 0;
        return taken;
    }
}
