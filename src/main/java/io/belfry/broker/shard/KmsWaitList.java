package io.belfry.broker.shard;

import io.belfry.broker.queue.QueueCopy;
import io.belfry.broker.state.Holder;
import io.belfry.broker.state.PagedRange;
import io.belfry.broker.state.Positioned;
import io.belfry.broker.state.ShardContext;
import io.belfry.broker.state.Timers;
import io.belfry.common.crypto.Sealer;
import io.belfry.common.model.Arn;
import io.belfry.storage.Kind;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import io.belfry.storage.Row;
import io.belfry.storage.StoreKeys;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Holds the copies that wait for a KMS key, in one stored line for each queue. Later copies for that queue join its
 * line, so their order is preserved. Other queues are not held up.
 */
final class KmsWaitList {
    private static final long RETRY_MILLIS = 200;

    private final ShardContext context;
    private final Predicate<QueueCopy> offerAgain;
    private final Map<Arn, Line> lines = new HashMap<>();

    private record Item(long number, QueueCopy copy) implements Positioned {
        @Override
        public byte[] encode(Sealer sealer) {
            return copy.writeTo(new RecordWriter(256), sealer).toBytes();
        }
    }

    private final class Line {
        final Arn queue;
        final PagedRange<Item> items;
        final Timers.Timer timer = context.timers().create(this::advance);

        Line(Arn queue) {
            this.queue = queue;
            this.items = new PagedRange<>(
                    context,
                    prefixOf(queue),
                    (time, number, in) -> new Item(number, QueueCopy.read(in, context.sealer())));
            timer.noLaterThan(context.now() + RETRY_MILLIS);
        }

        void advance() {
            for (int i = 0; i < ShardContext.SLICE && context.hasRoom(); i++) {
                Item first = items.peek();
                if (first == null) {
                    lines.remove(queue);
                    return;
                }
                if (!offerAgain.test(first.copy)) {
                    timer.noLaterThan(context.now() + RETRY_MILLIS);
                    return;
                }
                context.bodies().release(items.remove().copy.bodyId(), Holder.outsideRanges(queue));
            }
            timer.noLaterThan(context.now());
        }
    }

    /** @param offerAgain offers a copy to its queue, and gives false if it has to go on waiting */
    KmsWaitList(ShardContext context, Predicate<QueueCopy> offerAgain) {
        this.context = context;
        this.offerAgain = offerAgain;
        byte[] end = StoreKeys.endOf(Kind.AWAITING_KEY.prefix());
        for (List<Row> first = context.transaction().scan(Kind.AWAITING_KEY.prefix(), end, 1); !first.isEmpty(); ) {
            Arn queue = QueueCopy.read(new RecordReader(first.get(0).value()), context.sealer())
                    .queue();
            lines.computeIfAbsent(queue, Line::new).items.resumeFrom(0, 0);
            first = context.transaction().scan(StoreKeys.endOf(prefixOf(queue)), end, 1);
        }
    }

    boolean hasLineFor(Arn queue) {
        return !lines.isEmpty() && lines.containsKey(queue);
    }

    void add(QueueCopy copy) {
        context.bodies().hold(copy.bodyId(), Holder.outsideRanges(copy.queue()));
        lines.computeIfAbsent(copy.queue(), Line::new).items.add(new Item(context.nextNumber(), copy));
    }

    private static byte[] prefixOf(Arn queue) {
        return StoreKeys.append(Kind.AWAITING_KEY.prefix(), queue.toString());
    }
}
