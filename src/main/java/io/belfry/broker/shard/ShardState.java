package io.belfry.broker.shard;

import static java.util.Objects.requireNonNull;

import io.belfry.broker.kms.KmsCipher;
import io.belfry.broker.kms.KmsKeyStore;
import io.belfry.broker.mobile.Mobile;
import io.belfry.broker.queue.Acceptance;
import io.belfry.broker.queue.CopyHeader;
import io.belfry.broker.queue.Queue;
import io.belfry.broker.queue.QueueCopy;
import io.belfry.broker.queue.QueueInfo;
import io.belfry.broker.queue.QueueRouter;
import io.belfry.broker.queue.Queues;
import io.belfry.broker.state.IdleTime;
import io.belfry.broker.state.ShardContext;
import io.belfry.broker.topic.Topics;
import io.belfry.common.model.Arn;
import io.belfry.common.model.Invariant;
import io.belfry.storage.Kind;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** All that one shard holds in memory, and the routing between its topics, its queues and other shards. */
public final class ShardState implements QueueRouter {
    private static final Acceptance BEHIND_OTHERS =
            new Acceptance.Refused("an earlier message for the queue waits for its KMS key", true);

    private final int index;
    private final ShardContext context;
    private final Catalog catalog;
    private final Queues queues;
    private final Topics topics;
    private final KmsKeyStore keys;
    private final KmsWaitList waitList;
    private final Map<Integer, Outbox> outboxes = new HashMap<>();
    private long batchesReceived;

    ShardState(int index, ShardContext context, ShardEnvironment environment) {
        this.index = index;
        this.context = context;
        this.catalog = environment.catalog();
        this.queues = new Queues(
                context,
                this,
                catalog.queues(),
                catalog.meters(),
                catalog.leaseMemory(),
                environment.lenientPolicies());
        this.topics = new Topics(
                context,
                this,
                new Topics.Outlets(
                        environment.dispatcher(),
                        environment.statusLog(),
                        catalog.meters(),
                        environment.traceBytes(),
                        catalog.shardCount()),
                catalog.topics(),
                (message, attempts, reason) -> mobile().gaveUp(message, attempts, reason));
        for (int other = 0; other < catalog.shardCount(); other++) {
            if (other != index) {
                outboxes.put(other, new Outbox(context, environment.link(), index, other));
            }
        }
        this.keys = new KmsKeyStore(context, catalog.kmsCipher());
        this.waitList = new KmsWaitList(context, this::handOver);
        if (index == 0) {
            keys.restore();
        }
        queues.restore(this::owns);
        topics.restore(this::owns);
    }

    /** Gives back what it holds of the budgets that all shards share. */
    void close() {
        queues.close();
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

    public KmsKeyStore keys() {
        Invariant.check(index == 0, "keys live on the first shard");
        return keys;
    }

    @Override
    public KmsCipher kmsCipher() {
        return catalog.kmsCipher();
    }

    @Override
    public void reportDropped(long bodyId, CopyHeader header, String reason) {
        topics.reportDiscarded(bodyId, header.form(), reason);
    }

    public Mobile mobile() {
        return new Mobile(context, topics);
    }

    @Override
    public void send(QueueCopy copy) {
        if (!owns(copy.queue())) {
            outboxFor(copy.queue()).add(copy, null);
            return;
        }
        if (waitList.hasLineFor(copy.queue())) {
            waitList.add(copy);
            report(copy, BEHIND_OTHERS);
        } else if (offer(copy) instanceof Acceptance.Refused refused) {
            if (refused.isTransient()) {
                waitList.add(copy);
            } else {
                sendBack(copy, refused.reason());
            }
        }
    }

    @Override
    public Acceptance offer(QueueCopy copy) {
        return report(copy, queues.accept(copy));
    }

    /** For a copy in the wait list. Its trace already says that it waits. */
    private boolean handOver(QueueCopy copy) {
        Acceptance acceptance = queues.accept(copy);
        if (acceptance instanceof Acceptance.Refused refused && refused.isTransient()) {
            return false;
        }
        if (report(copy, acceptance) instanceof Acceptance.Refused refused) {
            sendBack(copy, refused.reason());
        }
        return true;
    }

    private Acceptance report(QueueCopy copy, Acceptance acceptance) {
        if (copy.origin() instanceof QueueCopy.FromTopic origin) {
            topics.report(copy, origin, acceptance);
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
    public void receive(int source, List<OutboxEntry> batch) {
        batchesReceived++;
        byte[] markKey = Kind.INBOX_MARK.key(source);
        byte[] stored = context.transaction().get(markKey);
        long mark = stored == null ? 0 : new RecordReader(stored).number();
        // Copies of one message still share a body on this side.
        Map<Long, Long> localBodyIds = new HashMap<>();
        for (OutboxEntry entry : batch) {
            if (entry.number() <= mark) {
                continue;
            }
            mark = entry.number();
            long bodyId = localBodyIds.computeIfAbsent(
                    entry.copy().bodyId(), theirs -> context.bodies().add(entry.body()));
            QueueCopy copy = entry.copy().withBody(bodyId);
            String refusal = entry.refusal();
            if (refusal == null) {
                send(copy);
            } else {
                sendBack(copy, refusal);
            }
        }
        context.transaction().put(markKey, new RecordWriter().number(mark).toBytes());
    }

    /** Complete before this step's answer leaves. Not sooner, since the end of a turn starts what has fallen due. */
    public CompletableFuture<IdleTime> idleTimeAfterTurn() {
        CompletableFuture<IdleTime> idleTime = new CompletableFuture<>();
        context.afterCommit(() -> {
            boolean busy = topics.areDelivering() || outboxes.values().stream().anyMatch(Outbox::isSending);
            idleTime.complete(new IdleTime(busy ? 0 : context.idleMillis(), batchesReceived));
        });
        return idleTime;
    }

    private void sendBack(QueueCopy copy, String refusal) {
        if (!owns(copy.origin().arn())) {
            outboxFor(copy.origin().arn()).add(copy, refusal);
        } else if (copy.origin() instanceof QueueCopy.FromTopic origin) {
            topics.takeBack(copy, origin, refusal);
        } else {
            queues.takeBack(copy);
        }
    }

    private boolean owns(Arn arn) {
        return catalog.shardOf(arn) == index;
    }

    private Outbox outboxFor(Arn arn) {
        return requireNonNull(outboxes.get(catalog.shardOf(arn)));
    }
}
