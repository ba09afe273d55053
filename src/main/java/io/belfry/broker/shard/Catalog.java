package io.belfry.broker.shard;

import static java.util.Objects.requireNonNull;

import io.belfry.broker.kms.KmsCipher;
import io.belfry.broker.mobile.Mobile;
import io.belfry.broker.queue.QueueInfo;
import io.belfry.broker.state.Directory;
import io.belfry.broker.topic.DirectTopic;
import io.belfry.broker.topic.Subscription;
import io.belfry.broker.topic.SubscriptionName;
import io.belfry.broker.topic.TopicView;
import io.belfry.common.meter.Meters;
import io.belfry.common.meter.SubscriptionCount;
import io.belfry.common.share.Budget;
import io.belfry.model.Arn;
import io.belfry.storage.WritableFormat;
import java.util.Set;

/**
 * The settings of all queues and topics as the shards last committed them, and the rule for which shard owns what. Any
 * thread may read it.
 *
 * @param meters the meters to read; in a cluster, the sum over all nodes as last gathered
 * @param localMeters the meters that this node writes; on one machine, the same as {@code meters}
 * @param format the stored format that may be written now
 * @param leaseMemory the heap for received messages that have not been deleted, in bytes
 * @param attemptBytes the heap for the bodies of delivery attempts, which the shards divide equally
 */
public record Catalog(
        int shardCount,
        Directory<QueueInfo> queues,
        Directory<TopicView> topics,
        Meters meters,
        Meters localMeters,
        KmsCipher kmsCipher,
        WritableFormat format,
        Budget leaseMemory,
        long attemptBytes) {

    public Catalog(int shardCount, long keptBudgetBytes) {
        this(shardCount, new Meters(keptBudgetBytes));
    }

    public Catalog(int shardCount, Meters meters) {
        this(shardCount, meters, HeapBudgets.ofHeap(Runtime.getRuntime().maxMemory()));
    }

    public Catalog(int shardCount, Meters meters, HeapBudgets budgets) {
        this(
                shardCount,
                new Directory<>(QueueInfo::deadLetterQueue),
                new Directory<>(topic -> null),
                meters,
                meters,
                new KmsCipher(),
                new WritableFormat(),
                new Budget(budgets.leaseBytes()),
                budgets.attemptBytes());
    }

    public static Catalog ofNode(int shardCount, Meters localMeters) {
        Catalog own = new Catalog(shardCount, localMeters);
        Meters whole = new Meters(localMeters.keptBudgetBytes());
        localMeters.storedBytes().makePartOf(whole.storedBytes());
        localMeters.keptCharges().makePartOf(whole.keptCharges());
        return new Catalog(
                shardCount,
                own.queues,
                own.topics,
                whole,
                localMeters,
                own.kmsCipher,
                own.format,
                own.leaseMemory,
                own.attemptBytes);
    }

    /**
     * The catalog that a cluster's shards get. It ignores their writes, because a {@link CatalogFollower} applies
     * those.
     */
    public Catalog ignoringChanges() {
        return new Catalog(
                shardCount,
                queues.ignoringChanges(),
                topics.ignoringChanges(),
                localMeters,
                localMeters,
                kmsCipher,
                format,
                leaseMemory,
                attemptBytes);
    }

    /** This must never change, because stored data depends on it. The language fixes {@link String#hashCode}. */
    public int shardOf(Arn arn) {
        // Pushes share a shard with their endpoints, so one commit checks the endpoint and stores the push.
        Arn placed = DirectTopic.isForPush(arn) ? Mobile.homeOf(arn) : arn;
        return Math.floorMod(placed.toString().hashCode(), shardCount);
    }

    /** Called when a shard has left this node. Its new node reports the gauges from now on. */
    void dropGaugesOf(int index) {
        localMeters.clearGauges(arn -> shardOf(arn) == index);
        Set.copyOf(localMeters.kept().keySet()).stream()
                .filter(owner ->
                        shardOf(requireNonNull(SubscriptionName.of(owner)).topic()) == index)
                .forEach(owner -> localMeters.setKept(owner, Meters.KeptTotal.NONE));
        forgetRefusals(index);
    }

    /**
     * Resets the failure streaks that the moved shard's queues caused. Only their new node will see the next success.
     */
    private void forgetRefusals(int moved) {
        localMeters
                .topics()
                .forEach((topic, meters) -> meters.subscriptions().forEach((id, meter) -> {
                    Subscription subscription = new SubscriptionName(topic, id).findIn(topics);
                    Arn queue = subscription == null
                            ? null
                            : subscription.endpoint().queue();
                    if (queue != null && shardOf(queue) == moved) {
                        meter.set(SubscriptionCount.FAILURES_IN_A_ROW, 0);
                    }
                }));
    }
}
