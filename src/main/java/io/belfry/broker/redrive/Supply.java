package io.belfry.broker.redrive;

import io.belfry.broker.queue.CopyHeader;
import io.belfry.broker.queue.PeekedMessage;
import io.belfry.broker.queue.Queue;
import io.belfry.broker.shard.RemoteStep;
import io.belfry.broker.shard.ShardState;
import io.belfry.broker.state.ShardContext;
import io.belfry.broker.topic.KeptDeliveries;
import io.belfry.broker.topic.KeptDelivery;
import io.belfry.broker.topic.Subscription;
import io.belfry.broker.topic.Topic;
import io.belfry.common.model.Arn;
import io.belfry.common.model.ErrorCode;
import io.belfry.storage.Body;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where a redrive's messages come from. Reading takes nothing away. All of it runs on the shard of {@link #place}. */
interface Supply {

    /**
     * @param sequenceNumber the FIFO topic's, or 0
     * @param remove takes the message from its source
     */
    record Item(Body body, long sequenceNumber, Removal remove) {}

    /**
     * @param ofOthers how many were passed over as not this subscription's
     * @param next where to read on, or null at the end
     */
    record Slice(List<Item> items, int ofOthers, byte @Nullable [] next) {}

    /** Refuses a source that cannot be read. Otherwise it gives the horizon. */
    record Begin(Supply supply) implements RemoteStep<Long> {
        @Override
        public Long run(ShardState state) {
            var unused = supply.read(state, new byte[0], 0, 1);
            return state.context().nextNumber();
        }
    }

    record Read(Supply supply, byte[] from, long horizon, int limit) implements RemoteStep<Slice> {
        @Override
        public Slice run(ShardState state) {
            return supply.read(state, from, horizon, limit);
        }
    }

    Arn place();

    /**
     * @param from empty at the start
     * @param horizon messages that the shard numbered from here on are left alone
     */
    Slice read(ShardState state, byte[] from, long horizon, int limit);

    /** @param subscription null once it has ended */
    static Supply of(Order order, @Nullable Subscription subscription) {
        if (order.source() != Order.Source.DEAD_LETTER_QUEUE) {
            return order.source() == Order.Source.KEPT ? new Kept(order) : new Archive(order);
        }
        Arn queue = subscription == null ? null : subscription.settings().deadLetterQueue();
        if (queue == null) {
            throw ErrorCode.INVALID_STATE.with(
                    "The subscription has no dead-letter queue. Leave out --from-dlq for its kept deliveries.");
        }
        return new DeadLetters(order, queue);
    }

    record Kept(Order order) implements Supply {
        @Override
        public Arn place() {
            return order.subscription().topic();
        }

        @Override
        public Slice read(ShardState state, byte[] from, long horizon, int limit) {
            Arn owner = order.subscription().arn();
            List<Item> items = new ArrayList<>();
            byte[] next = null;
            int bytes = 0;
            long first = from.length == 0 ? 0 : new RecordReader(from).number();
            List<KeptDelivery> rows = state.topics().kept().list(owner, first, limit);
            if (rows.stream().noneMatch(kept -> order.covers(kept.keptAtMillis()))) {
                // However low the rate, what lies outside the time range is passed over quickly.
                rows = state.topics().kept().list(owner, first, KeptDeliveries.SEARCH_SLICE);
            }
            for (KeptDelivery kept : rows) {
                if (kept.number() >= horizon || items.size() == limit || bytes > ShardContext.SLICE_BYTES) {
                    break;
                }
                next = new RecordWriter().number(kept.number() + 1).toBytes();
                if (order.covers(kept.keptAtMillis())) {
                    Body body = state.context().bodies().get(kept.bodyId());
                    items.add(new Item(body, kept.form().sequenceNumber(), new Removal.FromKept(owner, kept)));
                    bytes += kept.bytes();
                }
            }
            return new Slice(items, 0, next);
        }
    }

    /** The queue may serve others too. Only what the topic put there for this subscription is taken. */
    record DeadLetters(Order order, Arn place) implements Supply {
        @Override
        public Slice read(ShardState state, byte[] from, long horizon, int limit) {
            Queue queue = state.queues().find(place);
            if (queue == null) {
                throw ErrorCode.INVALID_STATE.with("The dead-letter queue " + place
                        + " does not exist. What it would have got is kept: leave out --from-dlq.");
            }
            byte[] after = from.length == 0 ? null : from;
            List<PeekedMessage> seen = queue.browse(after, limit);
            if (seen.stream().noneMatch(peeked -> isWanted(peeked, horizon))) {
                seen = queue.browse(after, ShardContext.SLICE);
            }
            List<Item> items = new ArrayList<>();
            int ofOthers = 0;
            byte[] next = null;
            for (int i = 0; i < seen.size() && items.size() < limit; i++) {
                PeekedMessage peeked = seen.get(i);
                next = peeked.key();
                ofOthers += isOwn(peeked.header()) ? 0 : 1;
                if (isWanted(peeked, horizon)) {
                    items.add(new Item(
                            peeked.body(),
                            peeked.header().form().sequenceNumber(),
                            new Removal.FromQueue(place, peeked.key())));
                }
            }
            return new Slice(items, ofOthers, next);
        }

        private boolean isWanted(PeekedMessage peeked, long horizon) {
            return peeked.number() < horizon
                    && isOwn(peeked.header())
                    && order.covers(peeked.header().sentAtMillis());
        }

        private boolean isOwn(CopyHeader header) {
            return order.subscription().id().equals(header.form().subscriptionId())
                    && header.deadLetterSource() == null
                    && !header.form().isConfirmation();
        }
    }

    record Archive(Order order) implements Supply {
        @Override
        public Arn place() {
            return order.subscription().topic();
        }

        @Override
        public Slice read(ShardState state, byte[] from, long horizon, int limit) {
            Topic topic = state.topics().require(place());
            if (topic.info().settings().archive() == null) {
                throw ErrorCode.INVALID_STATE.with("The topic has no archive to replay from. Set its "
                        + topic.info().settings().archiveAttribute() + "; only messages from then on can be replayed.");
            }
            RecordReader position = new RecordReader(from.length == 0 ? position(order.sinceMillis(), 0) : from);
            List<Item> items = new ArrayList<>();
            byte[] next = null;
            for (Topic.Archived archived : topic.readArchive(position.number(), position.number(), limit)) {
                if (archived.time() > order.untilMillis() || archived.number() >= horizon) {
                    return new Slice(items, 0, null);
                }
                items.add(new Item(archived.body(), place().isFifo() ? archived.number() : 0, new Removal.None()));
                next = position(archived.time(), archived.number() + 1);
            }
            return new Slice(items, 0, next);
        }

        private static byte[] position(long time, long number) {
            return new RecordWriter().number(time).number(number).toBytes();
        }
    }
}
