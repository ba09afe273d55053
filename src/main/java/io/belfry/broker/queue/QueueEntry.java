package io.belfry.broker.queue;

import static java.util.Objects.requireNonNullElse;

import io.belfry.broker.state.Positioned;
import io.belfry.common.crypto.Sealer;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;

/** A message in a queue. Times are steady. */
final class QueueEntry implements Positioned {
    private final long number;
    final long bodyId;
    /** When its retention began, which for a dead letter may be before it came here. */
    final long retentionStart;
    /** What a FIFO sender was told; 0 in a standard queue. */
    final long sequenceNumber;

    CopyHeader header;
    /** When this queue last handed it out, or 0. */
    long receivedAt;
    /** When its lease ends or ended. */
    long visibleAt;

    QueueEntry(long number, long bodyId, long retentionStart, long sequenceNumber, CopyHeader header) {
        this.number = number;
        this.bodyId = bodyId;
        this.retentionStart = retentionStart;
        this.sequenceNumber = sequenceNumber;
        this.header = header;
    }

    static QueueEntry decode(long number, RecordReader in) {
        QueueEntry entry = new QueueEntry(number, in.number(), in.number(), in.number(), CopyHeader.read(in));
        entry.receivedAt = in.number();
        entry.visibleAt = in.number();
        return entry;
    }

    @Override
    public byte[] encode(Sealer sealer) {
        RecordWriter out = new RecordWriter(header.deduplicationId() == null ? 128 : 256)
                .number(bodyId)
                .number(retentionStart)
                .number(sequenceNumber);
        return header.writeTo(out).number(receivedAt).number(visibleAt).toBytes();
    }

    @Override
    public long number() {
        return number;
    }

    String groupName() {
        return requireNonNullElse(header.group(), Group.UNGROUPED);
    }

    long expiresAt(QueueSettings settings) {
        return retentionStart + 1000L * settings.retentionSeconds();
    }

    boolean wasReceived() {
        return receivedAt != 0;
    }

    QueueEntry renumbered(long changed) {
        return new QueueEntry(changed, bodyId, retentionStart, sequenceNumber, header);
    }
}
