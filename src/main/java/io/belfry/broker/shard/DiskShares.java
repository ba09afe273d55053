package io.belfry.broker.shard;

import io.belfry.broker.queue.QueueInfo;
import io.belfry.broker.resend.ReplayRoom;
import io.belfry.broker.topic.Subscription;
import io.belfry.broker.topic.TopicView;
import io.belfry.common.share.Holdings;
import io.belfry.model.ApiException;
import io.belfry.model.Arn;
import io.belfry.model.Clock;
import io.belfry.model.ErrorCode;
import io.belfry.storage.DiskRoom;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Shares out the room for messages by {@link FairShare}. A send or a publish is refused if a queue of the same account
 * that the message could end up in is over its share. Another account's queue must not be able to stop a topic, so it
 * refuses its copy instead, and the topic keeps that. Safe for any thread.
 */
public final class DiskShares implements ReplayRoom {
    /** A topic may have 100,000 subscriptions, so they are not searched for each publish. */
    private static final long RECHECK_MILLIS = 50;

    private final DiskRoom room;
    private final Catalog catalog;
    private final Holdings held;
    private final Clock clock;
    private volatile Searches searches = new Searches(Long.MIN_VALUE, Map.of());

    /** @param fullQueues for each topic that was checked, a queue that it can reach and that is over its share */
    private record Searches(long validUntil, Map<Arn, Optional<Arn>> fullQueues) {}

    public DiskShares(DiskRoom room, Catalog catalog, Clock clock) {
        this.room = room;
        this.catalog = catalog;
        this.held = catalog.meters().storedBytes();
        this.clock = clock;
    }

    public DiskRoom room() {
        return room;
    }

    /** @throws ApiException that clients retry */
    public void requireRoomInQueue(Arn queue) {
        long free = room.requireRoom();
        Arn full = held.isPlentiful(free) ? null : firstFullFrom(queue, free);
        if (full != null) {
            throw refusalFor(full, queue);
        }
    }

    /** @throws ApiException that clients retry */
    public void requireRoomInTopic(Arn topic) {
        long free = room.requireRoom();
        if (held.isPlentiful(free)) {
            return;
        }
        if (held.isOverShare(topic, free)) {
            throw ErrorCode.SERVICE_UNAVAILABLE.with(
                    overShare("topic", topic)
                            + " Resume its subscriptions or discard what waits for them ('belfry waiting'), drain its queues, or shorten its archive. 'belfry doctor' says more.");
        }
        if (clock.monotonicMillis() >= searches.validUntil) {
            searches = new Searches(clock.monotonicMillis() + RECHECK_MILLIS, new ConcurrentHashMap<>());
        }
        Optional<Arn> full = searches.fullQueues.computeIfAbsent(topic, absent -> fullQueueBehind(topic, free));
        if (full.isPresent()) {
            throw refusalFor(full.orElseThrow(), topic);
        }
    }

    @Override
    public void requireRoomFor(@Nullable Arn target) {
        if (target == null) {
            room.requireRoom();
        } else if (target.service().equals("sqs")) {
            requireRoomInQueue(target);
        } else {
            requireRoomInTopic(target);
        }
    }

    /** Whether the queue, or a dead-letter queue behind it, is over its share. */
    boolean isFull(Arn queue) {
        long free = room.freeBytes();
        return !held.isPlentiful(free) && firstFullFrom(queue, free) != null;
    }

    private Optional<Arn> fullQueueBehind(Arn topic, long free) {
        TopicView view = catalog.topics().get(topic);
        return Stream.ofNullable(view)
                .flatMap(found -> found.subscriptionsFrom(0).stream())
                .filter(subscription -> subscription.status() == Subscription.Status.CONFIRMED)
                .flatMap(subscription -> Stream.of(
                        subscription.endpoint().queue(), subscription.settings().deadLetterQueue()))
                .filter(queue -> queue != null && queue.account().equals(topic.account()))
                .map(queue -> firstFullFrom(queue, free))
                .filter(Objects::nonNull)
                .findFirst();
    }

    /** Follows the chain of dead-letter queues, which may form a cycle. */
    private @Nullable Arn firstFullFrom(@Nullable Arn first, long free) {
        Set<Arn> seen = new HashSet<>();
        for (Arn queue = first; queue != null && seen.add(queue); ) {
            QueueInfo info = catalog.queues().get(queue);
            if (info == null) {
                return null;
            }
            if (held.isOverShare(queue, free)) {
                return queue;
            }
            queue = info.deadLetterQueue();
        }
        return null;
    }

    private ApiException refusalFor(Arn fullQueue, Arn target) {
        String route =
                fullQueue.equals(target) ? "" : "Messages for " + target + " can end up in a queue that is full. ";
        return ErrorCode.SERVICE_UNAVAILABLE.with(
                route + overShare("queue", fullQueue) + " Consume or purge its messages.");
    }

    private String overShare(String kind, Arn resource) {
        return "The server is short of room for messages, and the " + kind + " " + resource
                + " has used its share: it holds " + (held.of(resource) >> 20) + " MiB, and its account "
                + (held.ofAccount(resource.account()) >> 20) + " MiB.";
    }
}
