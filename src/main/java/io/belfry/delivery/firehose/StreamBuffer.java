package io.belfry.delivery.firehose;

import io.belfry.broker.state.IdleTime;
import io.belfry.broker.topic.Outcome;
import io.belfry.config.StreamConfig;
import io.belfry.model.Clock;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Buffers a stream's records until they reach a size or an age, and writes one batch at a time. Their deliveries stay
 * in the store meanwhile, so a crash loses nothing.
 *
 * <p>A buffered record's attempt is parked, which lets the subscription start its next one. While the buffer is full,
 * attempts are not parked, so the subscription's limit on attempts keeps further records on disk.
 */
final class StreamBuffer {
    /** Long enough for records that were dispatched together to arrive. */
    private static final long HURRIED_MILLIS = 10;

    private final Vertx vertx;
    private final Clock clock;
    private final StreamConfig stream;
    private final Sink sink;
    private final Budget budget;
    private final Deque<Pending> pending = new ArrayDeque<>();
    private long pendingBytes;
    private long timer = -1;

    /** When the waiting records are written, however few they are. */
    private long dueAt = Long.MAX_VALUE;

    private boolean writing;
    private boolean stopping;
    private long batchesTaken;

    private record Pending(byte[] record, boolean kmsEncrypted, long arrivedMillis, Promise<Outcome> outcome) {}

    /** The memory limit that the buffers of all streams share. */
    static final class Budget {
        private static final int BYTES_BESIDE_A_RECORD = 400;

        private long left = Math.min(128L << 20, Runtime.getRuntime().maxMemory() / 8);

        private void add(Pending each, int sign) {
            left -= (long) sign * (each.record.length + BYTES_BESIDE_A_RECORD);
        }
    }

    StreamBuffer(Vertx vertx, Clock clock, StreamConfig stream, Sink sink, Budget budget) {
        this.vertx = vertx;
        this.clock = clock;
        this.stream = stream;
        this.sink = sink;
        this.budget = budget;
    }

    StreamConfig stream() {
        return stream;
    }

    /** @param park null if no more records will come until this one is written */
    Future<Outcome> add(byte[] record, boolean kmsEncrypted, @Nullable Runnable park) {
        if (record.length > sink.maxRecordBytes()) {
            return Future.succeededFuture(new Outcome.Rejected(
                    "the record has " + record.length + " bytes, and Firehose takes at most " + sink.maxRecordBytes()));
        }
        if (park != null && !isFull()) {
            park.run();
        }
        Pending added = new Pending(record, kmsEncrypted, clock.wallMillis(), Promise.promise());
        pending.add(added);
        pendingBytes += record.length;
        budget.add(added, 1);
        writeWithin(
                park == null || stopping ? HURRIED_MILLIS : stream.interval().toMillis());
        writeIfDue();
        return added.outcome.future();
    }

    /** Called when the server stops. From then on, records are written without waiting for the buffer to fill. */
    void hurry() {
        stopping = true;
        if (!pending.isEmpty()) {
            writeWithin(HURRIED_MILLIS);
        }
    }

    /**
     * Writes the records that are due by the server's clock. A test can move that clock, but the timer runs on real
     * time.
     */
    IdleTime catchUp() {
        long now = clock.monotonicMillis();
        if (dueAt <= now) {
            dueAt = Long.MIN_VALUE;
            writeIfDue();
        }
        return new IdleTime(writing ? 0 : pending.isEmpty() ? Long.MAX_VALUE : dueAt - now, batchesTaken);
    }

    private boolean isFull() {
        return pendingBytes >= stream.bufferBytes() || pending.size() >= sink.maxRecords() || budget.left <= 0;
    }

    private void writeWithin(long millis) {
        long wait = Math.max(millis, HURRIED_MILLIS);
        if (clock.monotonicMillis() + wait < dueAt) {
            dueAt = clock.monotonicMillis() + wait;
            vertx.cancelTimer(timer);
            timer = vertx.setTimer(wait, fired -> {
                dueAt = Long.MIN_VALUE;
                writeIfDue();
            });
        }
    }

    private void writeIfDue() {
        if (writing || pending.isEmpty() || !(dueAt == Long.MIN_VALUE || isFull())) {
            return;
        }
        writing = true;
        batchesTaken++;
        List<Pending> batch = takeBatch();
        // The error for one record may quote another, so one KMS-encrypted record makes the whole batch count as such.
        boolean kmsEncrypted = batch.stream().anyMatch(Pending::kmsEncrypted);
        sink.write(batch.stream().map(Pending::record).toList(), batch.get(0).arrivedMillis)
                .onSuccess(outcomes -> {
                    for (int i = 0; i < batch.size(); i++) {
                        budget.add(batch.get(i), -1);
                        batch.get(i).outcome.complete(outcomes.get(i).worded(kmsEncrypted));
                    }
                    writing = false;
                    writeIfDue();
                });
    }

    private List<Pending> takeBatch() {
        List<Pending> batch = new ArrayList<>();
        long bytes = 0;
        do {
            bytes += pending.element().record.length;
            batch.add(pending.remove());
        } while (!pending.isEmpty()
                && batch.size() < sink.maxRecords()
                && bytes + pending.element().record.length <= stream.bufferBytes());
        pendingBytes -= bytes;
        // The remaining records keep this batch's deadline, which is no later than their own.
        if (pending.isEmpty()) {
            vertx.cancelTimer(timer);
            dueAt = Long.MAX_VALUE;
        }
        return batch;
    }
}
