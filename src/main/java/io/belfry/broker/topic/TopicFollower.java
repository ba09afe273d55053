package io.belfry.broker.topic;

import static java.util.Objects.requireNonNullElse;

import io.belfry.broker.state.Directory;
import io.belfry.common.crypto.Sealer;
import io.belfry.model.Arn;
import io.belfry.storage.RecordReader;
import io.belfry.storage.StoreKeys;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** In a cluster, builds the views of one shard's topics from their stored records. */
public final class TopicFollower {
    /** No shard ever has this version, so a shard never assumes that a match against these views is current. */
    private static final long NO_VERSION = -1;

    private final Directory<TopicView> directory;
    private final Sealer sealer;
    private final Map<Long, TopicView> byId = new HashMap<>();
    /** By topic id and generation: subscriptions that came before their topic. */
    private final Map<Long, Map<Long, byte[]>> early = new HashMap<>();

    public TopicFollower(Directory<TopicView> directory, Sealer sealer) {
        this.directory = directory;
        this.sealer = sealer;
    }

    public void setTopic(Arn arn, byte @Nullable [] stored) {
        TopicView view = directory.get(arn);
        TopicInfo info = stored == null ? null : TopicInfo.decode(new RecordReader(stored));
        if (view != null && info != null && view.info().id() == info.id()) {
            view.publish(info);
            return;
        }
        if (view != null) {
            byId.remove(view.info().id());
        }
        if (info == null) {
            directory.remove(arn);
            return;
        }
        TopicView made = new TopicView(info);
        requireNonNullElse(early.remove(info.id()), Map.<Long, byte[]>of())
                .values()
                .forEach(each -> publish(made, each));
        byId.put(info.id(), made);
        directory.put(arn, made);
    }

    public void setSubscription(byte[] key, byte @Nullable [] stored) {
        long topicId = StoreKeys.generationOf(key);
        long generation = StoreKeys.numberAt(key, key.length - Long.BYTES);
        TopicView view = byId.get(topicId);
        if (view != null && stored != null) {
            publish(view, stored);
        } else if (view != null) {
            view.forget(generation, NO_VERSION);
        } else if (stored != null) {
            early.computeIfAbsent(topicId, absent -> new TreeMap<>()).put(generation, stored);
        } else {
            early.computeIfPresent(topicId, (id, waiting) -> {
                waiting.remove(generation);
                return waiting.isEmpty() ? null : waiting;
            });
        }
    }

    private void publish(TopicView view, byte[] stored) {
        view.publish(
                Subscription.decode(new RecordReader(sealer.open(stored)))
                        .under(view.info().arn()),
                NO_VERSION);
    }
}
