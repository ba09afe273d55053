package io.belfry.broker.redrive;

import io.belfry.broker.kms.KmsCipher;
import io.belfry.broker.kms.KmsRefusal;
import io.belfry.broker.queue.QueueInfo;
import io.belfry.broker.shard.Catalog;
import io.belfry.broker.topic.Subscription;
import io.belfry.broker.topic.TopicView;
import io.belfry.common.model.Arn;
import io.belfry.common.model.Publication;
import io.belfry.storage.Body;
import io.belfry.storage.LockedBody;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A slice's messages, made readable. A key that is awaited has the slice repeated, and one that refuses stops the
 * redrive. One that has been deleted will never relent, so its messages are passed over.
 */
record Opening(List<Supply.Item> opened, List<Unreadable> unreadable) {
    record Unreadable(Publication publication, String reason) {}

    /** @param recipient null if the messages go to the topic */
    static Opening of(
            List<Supply.Item> items, Order order, @Nullable Subscription recipient, Catalog catalog, long nowMillis) {
        Arn topic = order.subscription().topic();
        KmsCipher kmsCipher = catalog.kmsCipher();
        try {
            awaitQueueKey(recipient, catalog);
            List<Supply.Item> opened = new ArrayList<>(items.size());
            List<Unreadable> unreadable = new ArrayList<>();
            for (Supply.Item item : items) {
                Body body;
                try {
                    body = order.source() == Order.Source.ARCHIVE
                            ? kmsCipher.openToReplay(item.body(), topic, nowMillis)
                            : kmsCipher.open(item.body(), null);
                } catch (KmsRefusal refusal) {
                    if (!refusal.isForever()) {
                        throw refusal;
                    }
                    unreadable.add(new Unreadable(
                            item.body().publication(), refusal.getMessage() + ", so the message can never be read"));
                    continue;
                }
                boolean returns = order.toTopic() && order.source() == Order.Source.DEAD_LETTER_QUEUE;
                opened.add(new Supply.Item(
                        returns ? underTopicKey(body, topic, catalog) : body, item.sequenceNumber(), item.remove()));
            }
            return new Opening(opened, unreadable);
        } catch (KmsRefusal refusal) {
            throw refusal.at(topic);
        }
    }

    /** A refusal is left to the queue, which gives one for each message. */
    private static void awaitQueueKey(@Nullable Subscription recipient, Catalog catalog) {
        Arn arn = recipient == null ? null : recipient.endpoint().queue();
        QueueInfo queue = arn == null ? null : catalog.queues().get(arn);
        if (queue != null
                && catalog.kmsCipher().awaits(queue.settings().encryption().kmsKeyId(), queue.arn())) {
            throw KmsRefusal.Cause.AWAITED.because("the key of " + arn + " is not yet at hand");
        }
    }

    /** The topic may keep what it is given back, and must not keep it under the dead-letter queue's key, or none. */
    private static Body underTopicKey(Body body, Arn topic, Catalog catalog) {
        TopicView view = catalog.topics().get(topic);
        String keyId = view == null ? null : view.info().settings().kmsKeyId();
        return keyId == null
                ? body
                : LockedBody.under(catalog.kmsCipher().keyToWrite(keyId, topic, null), body.content());
    }
}
