package io.belfry.monitoring.logs;

import io.belfry.common.crypto.Sealer;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import java.util.ArrayList;
import java.util.List;

/** Events of one log group that are encrypted and stored together. The shard reads only their times. */
record Chunk(long firstMillis, long lastMillis, long ingestedMillis, byte[] sealed) {
    /** An event's position is its chunk's number times this, plus its index. */
    static final int MAX_EVENTS = 256;

    private static final int FULL_CHARS = 32 << 10;

    record Line(long timestampMillis, String message) {}

    /** Splits lines that are in order of time into chunks. */
    static List<Chunk> pack(List<Line> lines, long nowMillis, Sealer sealer) {
        List<Chunk> chunks = new ArrayList<>();
        int from = 0;
        int chars = 0;
        for (int to = 1; to <= lines.size(); to++) {
            chars += lines.get(to - 1).message.length();
            if (to == lines.size() || to - from == MAX_EVENTS || chars >= FULL_CHARS) {
                RecordWriter out = new RecordWriter(chars + 16 * (to - from)).number(to - from);
                lines.subList(from, to)
                        .forEach(line -> out.number(line.timestampMillis).text(line.message));
                chunks.add(new Chunk(
                        lines.get(from).timestampMillis,
                        lines.get(to - 1).timestampMillis,
                        nowMillis,
                        out.sealedBy(sealer)));
                from = to;
                chars = 0;
            }
        }
        return chunks;
    }

    static Chunk decode(byte[] stored) {
        RecordReader in = new RecordReader(stored);
        return new Chunk(in.number(), in.number(), in.number(), in.bytes());
    }

    byte[] encode() {
        return new RecordWriter(sealed.length + 32)
                .number(firstMillis)
                .number(lastMillis)
                .number(ingestedMillis)
                .bytes(sealed)
                .toBytes();
    }

    /** A client that tails a group asks for events from the last time that it saw, so times must never go back. */
    Chunk noEarlierThan(long millis) {
        return new Chunk(Math.max(firstMillis, millis), Math.max(lastMillis, millis), ingestedMillis, sealed);
    }

    Chunk noLaterThan(long millis) {
        return new Chunk(
                Math.min(firstMillis, millis), Math.min(lastMillis, millis), Math.min(ingestedMillis, millis), sealed);
    }

    List<LogEvent> open(long number, Sealer sealer) {
        RecordReader in = new RecordReader(sealer.open(sealed));
        int count = in.integer();
        List<LogEvent> events = new ArrayList<>(count);
        for (int i = 0; i < count; i++) {
            events.add(new LogEvent(
                    number * MAX_EVENTS + i,
                    Math.min(lastMillis, Math.max(firstMillis, in.number())),
                    ingestedMillis,
                    in.text()));
        }
        return events;
    }
}
