package io.belfry.broker.topic;

import io.belfry.broker.kms.KmsRefusal;
import io.belfry.broker.state.Holder;
import io.belfry.broker.state.PagedRange;
import io.belfry.broker.state.Positioned;
import io.belfry.broker.state.ShardContext;
import io.belfry.broker.state.Timers;
import io.belfry.common.crypto.Sealer;
import io.belfry.common.model.Arn;
import io.belfry.common.model.Printable;
import io.belfry.storage.Kind;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import java.util.UUID;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A topic's messages that wait for their time. That is a wall time, since the publisher meant a time of day. */
final class Schedule {
    /** Timers run on steady time, so the wall clock is looked at again at least this often. */
    private static final long RECHECK_MILLIS = 10_000;

    /** A message whose key cannot be used is put off by this much, so that those under other keys get past it. */
    private static final long KEY_RETRY_MILLIS = 1000;

    private static final Logger LOG = LoggerFactory.getLogger(Schedule.class);

    private final ShardContext context;
    private final Holder holder;
    private final byte[] prefix;
    private final PagedRange<Item> items;
    private final Timers.Timer timer;
    private final LongConsumer fanOut;
    private @Nullable String lastReported;

    record Item(long time, long number, long bodyId, UUID messageId) implements Positioned {
        static Item decode(long time, long number, RecordReader in) {
            return new Item(time, number, in.number(), in.uuid());
        }

        @Override
        public byte[] encode(Sealer sealer) {
            return new RecordWriter(32).number(bodyId).uuid(messageId).toBytes();
        }
    }

    /** @param fanOut takes the id of a body whose time has come, and may throw {@link KmsRefusal} before it does anything */
    Schedule(ShardContext context, Arn topic, long topicId, LongConsumer fanOut) {
        this.context = context;
        this.holder = Holder.of(topic, topicId);
        this.prefix = Kind.SCHEDULED.key(topicId);
        this.items = new PagedRange<>(context, prefix, Item::decode);
        this.timer = context.timers().create(this::release);
        this.fanOut = fanOut;
    }

    void restore() {
        items.resumeFrom(0, 0);
        timer.noLaterThan(context.now());
    }

    void add(long bodyId, UUID messageId, long dueAtMillis) {
        context.bodies().hold(bodyId, holder);
        items.add(new Item(dueAtMillis, context.nextNumber(), bodyId, messageId));
        wakeAt(dueAtMillis);
    }

    void destroy() {
        timer.cancel();
        items.close();
        context.reaper().discard(prefix);
    }

    private void release() {
        Item first = items.peek();
        long notBefore = 0;
        for (int i = 0;
                first != null && first.time <= context.wallTime() && i < ShardContext.SLICE && context.hasRoom();
                i++) {
            context.bodies().release(items.remove().bodyId, holder);
            try {
                fanOut.accept(first.bodyId);
            } catch (KmsRefusal refusal) {
                report(refusal);
                if (!refusal.isForever()) {
                    notBefore = context.wallTime() + KEY_RETRY_MILLIS;
                    add(first.bodyId, first.messageId, notBefore);
                }
            }
            first = items.peek();
        }
        if (first != null) {
            wakeAt(Math.max(first.time, notBefore));
        }
    }

    private void report(KmsRefusal refusal) {
        if (!refusal.getMessage().equals(lastReported)) {
            lastReported = refusal.getMessage();
            LOG.warn(
                    "Scheduled messages {}, because {}",
                    refusal.isForever() ? "are dropped" : "are held back",
                    Printable.of(refusal.getMessage()));
        }
    }

    private void wakeAt(long wallMillis) {
        timer.noLaterThan(context.now() + Math.max(0, Math.min(wallMillis - context.wallTime(), RECHECK_MILLIS)));
    }
}
