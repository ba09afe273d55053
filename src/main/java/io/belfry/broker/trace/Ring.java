package io.belfry.broker.trace;

import static java.util.Objects.requireNonNull;

import io.belfry.storage.RecordWriter;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;

/**
 * A ring buffer of the latest records that fit in a fixed amount of memory. They are held as bytes in a few large
 * arrays, so the garbage collector has little to trace.
 */
final class Ring {
    private static final int CHUNK_BYTES = 256 << 10;

    private final Deque<Chunk> chunks = new ArrayDeque<>();
    private final int maxChunks;
    private long appended;

    /** @param firstIndex how many records came before this chunk's first */
    private record Chunk(ByteBuffer bytes, long firstIndex) {}

    Ring(long bytes) {
        maxChunks = (int) Math.max(2, bytes / CHUNK_BYTES);
    }

    /** How many records there have ever been. */
    long end() {
        return appended;
    }

    /** The index of the oldest record that is still here. */
    long start() {
        return chunks.isEmpty() ? 0 : chunks.getFirst().firstIndex;
    }

    void append(RecordWriter record) {
        int needed = Integer.BYTES + record.length();
        if (chunks.isEmpty() || chunks.getLast().bytes.remaining() < needed) {
            ByteBuffer spare = chunks.size() < maxChunks
                    ? null
                    : chunks.removeFirst().bytes.clear();
            boolean fits = spare != null && spare.capacity() == Math.max(CHUNK_BYTES, needed);
            chunks.add(new Chunk(
                    fits ? requireNonNull(spare) : ByteBuffer.allocate(Math.max(CHUNK_BYTES, needed)), appended));
        }
        record.copyTo(chunks.getLast().bytes.putInt(record.length()));
        appended++;
    }

    /**
     * Finds the records that start with these bytes, oldest first, from an index on. They are returned without that
     * prefix.
     */
    @SuppressWarnings("ByteBufferBackingArray") // Every chunk is made by allocate.
    List<byte[]> find(byte[] start, long fromIndex) {
        List<byte[]> found = new ArrayList<>();
        long firstWanted = chunks.stream()
                .mapToLong(Chunk::firstIndex)
                .filter(first -> first <= fromIndex)
                .max()
                .orElse(0);
        for (Chunk chunk : chunks) {
            if (chunk.firstIndex < firstWanted) {
                continue;
            }
            byte[] bytes = chunk.bytes.array();
            long index = chunk.firstIndex;
            for (int at = 0; at < chunk.bytes.position(); index++) {
                int from = at + Integer.BYTES;
                at = from + chunk.bytes.getInt(at);
                if (index >= fromIndex
                        && Arrays.equals(bytes, from, Math.min(at, from + start.length), start, 0, start.length)) {
                    found.add(Arrays.copyOfRange(bytes, from + start.length, at));
                }
            }
        }
        return found;
    }
}
