package io.belfry.broker.redrive;

import io.belfry.broker.resend.ResendSource;
import io.belfry.broker.state.ShardContext;
import io.belfry.broker.topic.KeptDeliveries;
import io.belfry.broker.topic.KeptDelivery;
import io.belfry.broker.topic.StoredMessage;
import io.belfry.storage.Body;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import java.util.List;

/** A subscription's kept deliveries, oldest first. A position is the number of the delivery to read next. */
record KeptSource(ShardContext context, KeptDeliveries kept, Order order, long horizon)
        implements ResendSource<StoredMessage> {

    @Override
    public Page<StoredMessage> read(byte[] cursor, int limit) {
        long first = cursor.length == 0 ? 0 : new RecordReader(cursor).number();
        List<KeptDelivery> deliveries = kept.list(order.subscription().arn(), first, limit).stream()
                .takeWhile(delivery -> delivery.number() < horizon)
                .toList();
        return Page.of(deliveries.stream().map(this::entryOf), deliveries.size() < limit);
    }

    @Override
    public void remove(byte[] position) {
        kept.remove(order.subscription().arn(), new RecordReader(position).number() - 1);
    }

    private Entry<StoredMessage> entryOf(KeptDelivery delivery) {
        byte[] position = new RecordWriter(10).number(delivery.number() + 1).toBytes();
        if (!order.covers(delivery.keptAtMillis())) {
            return Entry.notCovered(position);
        }
        Body body = context.bodies().get(delivery.bodyId());
        return new Entry<>(
                position,
                new StoredMessage(delivery.bodyId(), body, delivery.form().sequenceNumber()),
                body.weight());
    }
}
