package io.belfry.delivery.firehose;

import io.belfry.broker.topic.Outcome;
import io.belfry.config.StreamConfig;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.zip.GZIPOutputStream;

/** Writes each batch of records as one object, under the object key that Firehose would give it in S3. */
final class ObjectSink implements Sink {
    private static final DateTimeFormatter FOLDERS =
            DateTimeFormatter.ofPattern("uuuu/MM/dd/HH/", Locale.ROOT).withZone(ZoneOffset.UTC);
    private static final DateTimeFormatter STAMP =
            DateTimeFormatter.ofPattern("uuuu-MM-dd-HH-mm-ss", Locale.ROOT).withZone(ZoneOffset.UTC);

    private final Vertx vertx;
    private final String stream;
    private final StreamConfig.Layout layout;
    private final ObjectStore store;

    /**
     * A place for objects. Every failure is retried: like Firehose, a stream waits for a missing bucket or permission
     * to be fixed.
     */
    interface ObjectStore {
        /** Gives {@link Outcome.Delivered} only once the whole object is durable. */
        Future<Outcome> put(String objectKey, byte[] content);
    }

    ObjectSink(Vertx vertx, String stream, StreamConfig.Layout layout, ObjectStore store) {
        this.vertx = vertx;
        this.stream = stream;
        this.layout = layout;
        this.store = store;
    }

    @Override
    public Future<List<Outcome>> write(List<byte[]> records, long oldestMillis) {
        Instant time = Instant.ofEpochMilli(oldestMillis);
        String objectKey = layout.prefix() + FOLDERS.format(time) + stream + "-1-" + STAMP.format(time) + "-"
                + UUID.randomUUID() + (layout.gzip() ? ".gz" : "");
        return vertx.executeBlocking(() -> pack(records), false)
                .compose(content -> store.put(objectKey, content))
                .otherwise(fault -> new Outcome.Retry("cannot write the stream's object: " + fault))
                .map(outcome -> Collections.nCopies(records.size(), outcome));
    }

    private byte[] pack(List<byte[]> records) throws IOException {
        ByteBuffer plain = ByteBuffer.allocate(
                records.stream().mapToInt(record -> record.length).sum());
        records.forEach(plain::put);
        if (!layout.gzip()) {
            return plain.array();
        }
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream gzip = new GZIPOutputStream(packed, 1 << 16)) {
            gzip.write(plain.array());
        }
        return packed.toByteArray();
    }
}
