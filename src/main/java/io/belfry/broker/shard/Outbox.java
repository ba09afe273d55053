package io.belfry.broker.shard;

import io.belfry.broker.queue.QueueCopy;
import io.belfry.broker.state.Holder;
import io.belfry.broker.state.PagedRange;
import io.belfry.broker.state.Positioned;
import io.belfry.broker.state.ShardContext;
import io.belfry.broker.state.Timers;
import io.belfry.common.crypto.Sealer;
import io.belfry.storage.Body;
import io.belfry.storage.Field;
import io.belfry.storage.Kind;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import io.belfry.storage.SealedText;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The copies that one shard still has to hand to another, in order. One batch is under way at a time, and it is sent
 * again until it is acknowledged.
 */
final class Outbox {
    private static final long REPEAT_MILLIS = 1000;
    /** Each repeat holds a batch in memory for as long as the other shard does not answer. */
    private static final long MAX_REPEAT_MILLIS = 4000;

    private static final int BACKED_UP = 10 * ShardContext.SLICE;

    private final ShardContext context;
    private final OutboxTransport link;
    private final int source;
    private final int target;
    private final PagedRange<Item> items;
    private final Runnable wake;
    private final Timers.Timer repeat;
    private final List<OutboxEntry> underWay = new ArrayList<>();

    private long patience = REPEAT_MILLIS;

    /** How many copies are stored. It leaves out those from before a restart, and so can be too low. */
    private int stored;

    private record Item(
            long number, QueueCopy copy, @Nullable String answer) implements Positioned {
        static Item decode(long number, RecordReader in, Sealer sealer) {
            return new Item(
                    number,
                    QueueCopy.read(in, sealer),
                    SealedText.openNullable(in.optionalSealedText(Field.SEALED_REASON), sealer));
        }

        @Override
        public byte[] encode(Sealer sealer) {
            return copy.writeTo(new RecordWriter(256), sealer)
                    .optionalSealedText(Field.SEALED_REASON, SealedText.ofNullable(answer, sealer))
                    .toBytes();
        }
    }

    Outbox(ShardContext context, OutboxTransport link, int source, int target) {
        this.context = context;
        this.link = link;
        this.source = source;
        this.target = target;
        this.items = new PagedRange<>(
                context, Kind.OUTBOX.key(target), (time, number, in) -> Item.decode(number, in, context.sealer()));
        this.wake = context.oncePerTurn(this::startBatch);
        this.repeat = context.timers().create(this::send);
        items.resumeFrom(0, 0);
        wake.run();
    }

    void add(QueueCopy copy, @Nullable String answer) {
        context.bodies().hold(copy.bodyId(), Holder.outsideRanges(copy.queue()));
        items.add(new Item(context.nextNumber(), copy, answer));
        stored++;
        wake.run();
    }

    boolean isBackedUp() {
        return stored >= BACKED_UP;
    }

    boolean isSending() {
        return !underWay.isEmpty();
    }

    private void startBatch() {
        if (!underWay.isEmpty()) {
            return;
        }
        for (int bytes = 0;
                bytes < ShardContext.SLICE_BYTES && underWay.size() < ShardContext.SLICE && items.peek() != null; ) {
            Item item = items.take();
            Body body = context.bodies().get(item.copy.bodyId());
            underWay.add(new OutboxEntry(item.number, item.copy, item.answer, body));
            bytes += body.weight();
        }
        if (!underWay.isEmpty()) {
            send();
        }
    }

    private void send() {
        List<OutboxEntry> batch = List.copyOf(underWay);
        long first = batch.get(0).number();
        repeat.noLaterThan(context.now() + patience);
        patience = Math.min(2 * patience, MAX_REPEAT_MILLIS);
        context.afterCommit(() -> link.send(source, target, batch, () -> context.later(() -> finishBatch(first))));
    }

    private void finishBatch(long first) {
        if (underWay.isEmpty() || underWay.get(0).number() != first) {
            return;
        }
        for (OutboxEntry entry : underWay) {
            items.delete(new Item(entry.number(), entry.copy(), entry.answer()));
            context.bodies()
                    .release(
                            entry.copy().bodyId(),
                            Holder.outsideRanges(entry.copy().queue()));
        }
        stored = Math.max(0, stored - underWay.size());
        underWay.clear();
        patience = REPEAT_MILLIS;
        repeat.cancel();
        wake.run();
    }
}
