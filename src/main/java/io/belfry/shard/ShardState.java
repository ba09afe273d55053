package io.belfry.shard;

import static java.util.Objects.requireNonNull;

import io.belfry.kms.KeyStore;
import io.belfry.kms.Vault;
import io.belfry.mobile.Mobile;
import io.belfry.model.Arn;
import io.belfry.model.Invariant;
import io.belfry.queue.Acceptance;
import io.belfry.queue.Header;
import io.belfry.queue.Parcel;
import io.belfry.queue.Post;
import io.belfry.queue.Queue;
import io.belfry.queue.QueueInfo;
import io.belfry.queue.Queues;
import io.belfry.state.Lull;
import io.belfry.state.ShardContext;
import io.belfry.store.Kind;
import io.belfry.store.RecordReader;
import io.belfry.store.RecordWriter;
import io.belfry.topic.Topics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** All that one shard holds in memory, and the post between its topics, its queues and other shards. */
public final class ShardState implements Post {
    private static final Acceptance BEHIND_OTHERS =
            new Acceptance.Refused("an earlier message for the queue waits for its KMS key", true);

    private final int index;
    private final ShardContext context;
    private final Catalog catalog;
    private final Queues queues;
    private final Topics topics;
    private final KeyStore keys;
    private final Lobby lobby;
    private final Map<Integer, Outbox> outboxes = new HashMap<>();
    private long batchesReceived;

    ShardState(int index, ShardContext context, Surroundings surroundings) {
        this.index = index;
        this.context = context;
        this.catalog = surroundings.catalog();
        this.queues = new Queues(context, this, catalog.queues(), catalog.meters(), surroundings.lenientPolicies());
        this.topics = new Topics(
                context,
                this,
                new Topics.Outlets(
                        surroundings.dispatcher(),
                        surroundings.statusLog(),
                        catalog.meters(),
                        surroundings.traceBytes(),
                        catalog.shardCount()),
                catalog.topics(),
                (message, attempts, reason) -> mobile().gaveUp(message, attempts, reason));
        for (int other = 0; other < catalog.shardCount(); other++) {
            if (other != index) {
                outboxes.put(other, new Outbox(context, surroundings.link(), index, other));
            }
        }
        this.keys = new KeyStore(context, catalog.vault());
        this.lobby = new Lobby(context, this::handOver);
        if (index == 0) {
            keys.restore();
        }
        queues.restore(this::owns);
        topics.restore(this::owns);
    }

    public ShardContext context() {
        return context;
    }

    public Queues queues() {
        return queues;
    }

    public Topics topics() {
        return topics;
    }

    public KeyStore keys() {
        Invariant.check(index == 0, "keys live on the first shard");
        return keys;
    }

    @Override
    public Vault vault() {
        return catalog.vault();
    }

    @Override
    public void reportDropped(long bodyId, Header header, String reason) {
        topics.reportDiscarded(bodyId, header.form(), reason);
    }

    public Mobile mobile() {
        return new Mobile(context, topics);
    }

    @Override
    public void send(Parcel parcel) {
        if (!owns(parcel.queue())) {
            outboxFor(parcel.queue()).add(parcel, null);
            return;
        }
        if (lobby.hasLineFor(parcel.queue())) {
            lobby.add(parcel);
            report(parcel, BEHIND_OTHERS);
        } else if (offer(parcel) instanceof Acceptance.Refused refused) {
            if (refused.passing()) {
                lobby.add(parcel);
            } else {
                sendBack(parcel, refused.reason());
            }
        }
    }

    @Override
    public Acceptance offer(Parcel parcel) {
        return report(parcel, queues.accept(parcel));
    }

    /** For a parcel in the lobby. Its trace already says that it waits. */
    private boolean handOver(Parcel parcel) {
        Acceptance acceptance = queues.accept(parcel);
        if (acceptance instanceof Acceptance.Refused refused && refused.passing()) {
            return false;
        }
        if (report(parcel, acceptance) instanceof Acceptance.Refused refused) {
            sendBack(parcel, refused.reason());
        }
        return true;
    }

    private Acceptance report(Parcel parcel, Acceptance acceptance) {
        if (parcel.origin() instanceof Parcel.FromTopic origin) {
            topics.report(parcel, origin, acceptance);
        }
        return acceptance;
    }

    @Override
    public @Nullable QueueInfo find(Arn arn) {
        if (!owns(arn)) {
            return catalog.queues().get(arn);
        }
        Queue queue = queues.find(arn);
        return queue == null ? null : queue.info();
    }

    /** Takes another shard's batch. The mark is committed with it, so a repeated batch changes nothing. */
    public void receive(int source, List<Shipment> batch) {
        batchesReceived++;
        byte[] markKey = Kind.INBOX_MARK.key(source);
        byte[] stored = context.transaction().get(markKey);
        long mark = stored == null ? 0 : new RecordReader(stored).number();
        // Copies of one message still share a body on this side.
        Map<Long, Long> localBodyIds = new HashMap<>();
        for (Shipment shipment : batch) {
            if (shipment.number() <= mark) {
                continue;
            }
            mark = shipment.number();
            long bodyId = localBodyIds.computeIfAbsent(
                    shipment.parcel().bodyId(), theirs -> context.bodies().add(shipment.body()));
            Parcel parcel = shipment.parcel().withBody(bodyId);
            String refusal = shipment.refusal();
            if (refusal == null) {
                send(parcel);
            } else {
                sendBack(parcel, refusal);
            }
        }
        context.transaction().put(markKey, new RecordWriter().number(mark).toBytes());
    }

    /** Complete before this step's answer leaves. Not sooner, since the end of a turn starts what has fallen due. */
    public CompletableFuture<Lull> lullAfterTurn() {
        CompletableFuture<Lull> lull = new CompletableFuture<>();
        context.afterCommit(() -> {
            boolean busy = topics.areDelivering() || outboxes.values().stream().anyMatch(Outbox::isSending);
            lull.complete(new Lull(busy ? 0 : context.idleMillis(), batchesReceived));
        });
        return lull;
    }

    private void sendBack(Parcel parcel, String refusal) {
        if (!owns(parcel.origin().arn())) {
            outboxFor(parcel.origin().arn()).add(parcel, refusal);
        } else if (parcel.origin() instanceof Parcel.FromTopic origin) {
            topics.takeBack(parcel, origin, refusal);
        } else {
            queues.takeBack(parcel);
        }
    }

    private boolean owns(Arn arn) {
        return catalog.shardOf(arn) == index;
    }

    private Outbox outboxFor(Arn arn) {
        return requireNonNull(outboxes.get(catalog.shardOf(arn)));
    }
}
