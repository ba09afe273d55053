package io.belfry.broker.shard;

import io.belfry.broker.queue.QueueCopy;
import io.belfry.broker.state.ShardContext;
import io.belfry.broker.state.Timers;
import io.belfry.common.meter.Meter;
import io.belfry.common.meter.Meters;
import io.belfry.common.meter.QueueCount;
import io.belfry.model.Arn;
import io.belfry.storage.Kind;
import io.belfry.storage.RecordReader;
import io.belfry.storage.Row;
import io.belfry.storage.StoreKeys;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Holds the copies that wait for a KMS key, in one stored line for each queue. Later copies for that queue join its
 * line, so their order is preserved. Other queues are not held up.
 */
final class KmsWaitList {
    private static final long RETRY_MILLIS = 200;
    private static final String NOT_YET_TRIED = "the queue's KMS key is not at hand";

    private final ShardContext context;
    private final Meters meters;
    private final Predicate<Arn> queueExists;
    private final OfferAgain offerAgain;
    private final Map<Arn, Line> lines = new HashMap<>();

    @FunctionalInterface
    interface OfferAgain {
        /** Offers a copy to its queue. Returns why it has to go on waiting, or null if it does not. */
        @Nullable
        String offer(QueueCopy copy);
    }

    private final class Line {
        final Arn queue;
        final CopyLine copies;
        final Timers.Timer timer = context.timers().create(this::advance);
        String reason = NOT_YET_TRIED;

        Line(Arn queue) {
            this.queue = queue;
            this.copies = new CopyLine(context, prefixOf(queue));
            timer.noLaterThan(context.now() + RETRY_MILLIS);
        }

        void advance() {
            long pause = 0;
            for (int i = 0; i < ShardContext.SLICE && context.hasRoom(); i++) {
                CopyLine.Item first = copies.peek();
                String refusal = first == null ? null : offerAgain.offer(first.copy());
                if (refusal != null) {
                    reason = refusal;
                    pause = RETRY_MILLIS;
                }
                if (first == null || refusal != null) {
                    break;
                }
                copies.delete(copies.take());
            }
            CopyLine.Item oldest = copies.peek();
            show(copies.count(), oldest == null ? 0 : context.now() - oldest.since());
            if (oldest == null) {
                lines.remove(queue);
            } else {
                timer.noLaterThan(context.now() + pause);
            }
        }

        void show(long count, long ageMillis) {
            if (queueExists.test(queue)) {
                Meter<QueueCount> meter = meters.queue(queue);
                meter.set(QueueCount.AWAITING_KEY, count);
                meter.set(QueueCount.AWAITING_KEY_MILLIS, ageMillis);
            }
        }
    }

    KmsWaitList(ShardContext context, Meters meters, Predicate<Arn> queueExists, OfferAgain offerAgain) {
        this.context = context;
        this.meters = meters;
        this.queueExists = queueExists;
        this.offerAgain = offerAgain;
        byte[] end = StoreKeys.endOf(Kind.AWAITING_KEY.prefix());
        for (List<Row> first = context.transaction().scan(Kind.AWAITING_KEY.prefix(), end, 1); !first.isEmpty(); ) {
            Arn queue = QueueCopy.read(new RecordReader(first.get(0).value()), context.sealer())
                    .queue();
            lines.put(queue, new Line(queue));
            first = context.transaction().scan(StoreKeys.endOf(prefixOf(queue)), end, 1);
        }
    }

    boolean hasLineFor(Arn queue) {
        return !lines.isEmpty() && lines.containsKey(queue);
    }

    /** Why the first of the queue's line last had to wait. */
    String reasonFor(Arn queue) {
        Line line = lines.get(queue);
        return line == null ? NOT_YET_TRIED : line.reason;
    }

    void add(QueueCopy copy) {
        lines.computeIfAbsent(copy.queue(), Line::new).copies.add(copy, null);
    }

    /** Meters outlive the shard's state, and whoever loads it next sets them again. */
    void clearGauges() {
        lines.values().forEach(line -> line.show(0, 0));
    }

    private static byte[] prefixOf(Arn queue) {
        return StoreKeys.append(Kind.AWAITING_KEY.prefix(), queue.toString());
    }
}
