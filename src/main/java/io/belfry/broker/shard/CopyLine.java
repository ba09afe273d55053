package io.belfry.broker.shard;

import io.belfry.broker.queue.QueueCopy;
import io.belfry.broker.state.Holder;
import io.belfry.broker.state.PagedRange;
import io.belfry.broker.state.Positioned;
import io.belfry.broker.state.ShardContext;
import io.belfry.common.crypto.Sealer;
import io.belfry.storage.Field;
import io.belfry.storage.Kind;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import io.belfry.storage.Row;
import io.belfry.storage.SealedText;
import io.belfry.storage.StoreKeys;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A stored FIFO list of copies that are on their way to queues, with their count. Each is charged to its queue. */
final class CopyLine {
    /** A line of up to this many copies is counted when it is loaded, so normal traffic need not store a count. */
    private static final int SHORT = 2 * ShardContext.SLICE;

    private final ShardContext context;
    private final Kind kind;
    private final byte[] countKey;
    private final PagedRange<Item> items;
    private final Runnable saveCount;
    private long count;
    private boolean isCountStored;

    /**
     * @param kind of its record, since only an outbox's has an answer
     * @param answer as in {@link OutboxEntry}
     * @param since the steady time at which it joined the line
     */
    record Item(
            Kind kind,
            long number,
            QueueCopy copy,
            @Nullable String answer,
            long since) implements Positioned {
        /** @param unknownSince stands in for the time that format 1 did not store */
        static Item decode(Kind kind, long number, RecordReader in, Sealer sealer, long unknownSince) {
            QueueCopy copy = QueueCopy.read(in, sealer);
            String answer = kind == Kind.OUTBOX
                    ? SealedText.openNullable(in.optionalSealedText(Field.SEALED_REASON), sealer)
                    : null;
            return new Item(
                    kind, number, copy, answer, in.added(Field.WAITING_SINCE, RecordReader::number, unknownSince));
        }

        @Override
        public byte[] encode(Sealer sealer) {
            RecordWriter out = copy.writeTo(new RecordWriter(256), sealer);
            if (kind == Kind.OUTBOX) {
                out.optionalSealedText(Field.SEALED_REASON, SealedText.ofNullable(answer, sealer));
            }
            return out.added(Field.WAITING_SINCE, since, RecordWriter::number).toBytes();
        }
    }

    CopyLine(ShardContext context, byte[] prefix) {
        this.context = context;
        this.kind = Kind.of(prefix);
        this.countKey = StoreKeys.concat(Kind.LINE_COUNT.prefix(), prefix);
        this.saveCount = context.oncePerTurn(this::saveCount);
        long loadedAt = context.now();
        this.items = new PagedRange<>(
                context, prefix, (time, number, in) -> Item.decode(kind, number, in, context.sealer(), loadedAt));
        items.resumeFrom(0, 0);
        byte[] stored = context.transaction().get(countKey);
        isCountStored = stored != null;
        count = stored != null ? new RecordReader(stored).number() : countRecords(prefix);
    }

    void add(QueueCopy copy, @Nullable String answer) {
        context.bodies().hold(copy.bodyId(), Holder.outsideRanges(copy.queue()));
        items.add(new Item(kind, context.nextNumber(), copy, answer, context.now()));
        count++;
        saveCount.run();
    }

    /** The first that has not been taken. */
    @Nullable
    Item peek() {
        return items.peek();
    }

    /** It stays stored, and counted, until it is deleted. */
    Item take() {
        return items.take();
    }

    void delete(Item taken) {
        items.delete(taken);
        context.bodies().release(taken.copy.bodyId(), Holder.outsideRanges(taken.copy.queue()));
        count--;
        saveCount.run();
    }

    long count() {
        return count;
    }

    private void saveCount() {
        if (count > SHORT) {
            context.transaction()
                    .put(countKey, new RecordWriter(10).number(count).toBytes());
        } else if (isCountStored) {
            context.transaction().delete(countKey);
        }
        isCountStored = count > SHORT;
    }

    private long countRecords(byte[] prefix) {
        long found = 0;
        for (byte[] from = prefix; ; ) {
            List<Row> rows = context.transaction().scan(from, StoreKeys.endOf(prefix), SHORT);
            found += rows.size();
            if (rows.size() < SHORT) {
                return found;
            }
            from = StoreKeys.after(rows.get(SHORT - 1).key());
        }
    }
}
