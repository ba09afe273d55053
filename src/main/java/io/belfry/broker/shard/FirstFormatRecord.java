package io.belfry.broker.shard;

import io.belfry.common.crypto.Sealer;
import io.belfry.storage.Field;
import io.belfry.storage.Kind;
import io.belfry.storage.LockedBody;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import io.belfry.storage.Row;
import io.belfry.storage.SealedText;
import java.io.ByteArrayOutputStream;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Upgrades one record of format 1: it seals the deduplication ids and failure reasons, and keeps the other bytes. It
 * has its own copy of that format's layouts, so the classes that read these records today are free to change.
 */
final class FirstFormatRecord {
    private static final Map<Kind, Consumer<FirstFormatRecord>> LAYOUTS = Map.of(
            Kind.BODY, FirstFormatRecord::body,
            Kind.ENTRY, FirstFormatRecord::queueEntry,
            Kind.DELAYED, FirstFormatRecord::queueEntry,
            Kind.AWAITING_KEY, FirstFormatRecord::queueCopy,
            Kind.OUTBOX, FirstFormatRecord::outboxItem,
            Kind.DELIVERY, record -> record.delivery(2),
            Kind.KEPT, record -> record.delivery(1),
            Kind.REDRIVE, FirstFormatRecord::redrive);

    static final Set<Kind> KINDS = LAYOUTS.keySet();

    private final byte[] value;
    private final Sealer sealer;
    private final RecordReader in;
    private final ByteArrayOutputStream out = new ByteArrayOutputStream(0);

    /** How much of the value has gone to the output. */
    private int copied;

    private FirstFormatRecord(byte[] value, Sealer sealer) {
        this.value = value;
        this.sealer = sealer;
        this.in = new RecordReader(value);
    }

    /** The record's new value, or null if it has nothing to seal. */
    static byte @Nullable [] sealed(Row row, Sealer sealer) {
        FirstFormatRecord record = new FirstFormatRecord(row.value(), sealer);
        LAYOUTS.getOrDefault(Kind.of(row.key()), nothing -> {}).accept(record);
        if (record.copied == 0) {
            return null;
        }
        record.copyUpTo(record.value.length);
        return record.out.toByteArray();
    }

    /** Only a body under a KMS key has a part that is not sealed: its label. */
    private void body() {
        if (in.number() == LockedBody.MARK) {
            in.bytes(); // The lock.
            if (in.flag()) {
                in.text(); // The topic.
                in.uuid();
                skipNumbers(1);
                in.optionalText(); // The group.
                sealIfPresent(Field.SEALED_DEDUPLICATION_ID);
            }
        }
    }

    private void queueEntry() {
        skipNumbers(3);
        copyHeader();
    }

    private void copyHeader() {
        in.uuid();
        in.form();
        skipNumbers(1);
        in.optionalText(); // The group.
        sealIfPresent(Field.SEALED_DEDUPLICATION_ID);
        skipNumbers(2);
        in.optionalText(); // The dead letter's source queue.
        if (in.flag()) {
            in.bytes(); // The lock.
        }
    }

    private void queueCopy() {
        skipNumbers(1);
        in.text(); // The queue.
        copyHeader();
        skipNumbers(1);
        in.text(); // The origin.
        boolean fromTopic = in.flag();
        if (fromTopic) {
            skipNumbers(1);
            sealIfPresent(Field.SEALED_REASON);
            skipNumbers(1);
        }
    }

    private void outboxItem() {
        queueCopy();
        sealIfPresent(Field.SEALED_REASON);
    }

    private void delivery(int numbersBeforeReason) {
        skipNumbers(1);
        in.uuid();
        in.form();
        skipNumbers(numbersBeforeReason);
        seal(Field.SEALED_REASON);
    }

    private void redrive() {
        in.text(); // The topic.
        in.uuid();
        // Six numbers describe the request, and four its progress.
        skipNumbers(10);
        seal(Field.SEALED_REASON);
    }

    private void skipNumbers(int count) {
        for (int i = 0; i < count; i++) {
            in.number();
        }
    }

    private void sealIfPresent(Field field) {
        if (in.flag()) {
            seal(field);
        }
    }

    private void seal(Field field) {
        int start = in.position();
        String clear = in.sealedText(field).clearPart();
        if (!clear.isEmpty()) {
            copyUpTo(start);
            out.writeBytes(new RecordWriter()
                    .sealedText(field, SealedText.of(clear, sealer))
                    .toBytes());
            copied = in.position();
        }
    }

    private void copyUpTo(int end) {
        out.write(value, copied, end - copied);
    }
}
