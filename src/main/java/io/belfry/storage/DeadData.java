package io.belfry.storage;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What has been deleted from one of RocksDB's column families, and may still take room in its files. Safe for any thread. */
final class DeadData {
    /** About what a record and its tombstone take, compressed. */
    private static final int RECORD_BYTES = 64;

    /** Format 1's ids give no size. Too high a guess only brings a compaction forward. */
    private static final int UNSIZED_BODY_BYTES = 64 << 10;

    /** By the first byte of their keys, since each kind is deleted at a pace of its own. */
    private final Map<Byte, Span> spans = new HashMap<>();

    /** The keys from the first to the last, both included, among which about this many bytes are dead. */
    record Span(byte[] first, byte[] last, long bytes) {
        Span with(Span other) {
            return new Span(
                    StoreKeys.ORDER.compare(first, other.first) <= 0 ? first : other.first,
                    StoreKeys.ORDER.compare(last, other.last) >= 0 ? last : other.last,
                    bytes + other.bytes);
        }
    }

    static long bytesFreedBy(byte[] deletedKey) {
        if (Kind.of(deletedKey) != Kind.BODY) {
            return RECORD_BYTES;
        }
        long id = StoreKeys.generationOf(deletedKey);
        return BodyId.hasSize(id) ? BodyId.size(id) : UNSIZED_BODY_BYTES;
    }

    synchronized void add(Span span) {
        spans.merge(span.first[0], span, Span::with);
    }

    synchronized List<Span> takeAll() {
        List<Span> taken = List.copyOf(spans.values());
        spans.clear();
        return taken;
    }
}
