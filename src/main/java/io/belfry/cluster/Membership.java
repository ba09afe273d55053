package io.belfry.cluster;

import io.belfry.common.model.Printable;
import io.belfry.common.model.Threads;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This node's place in the Kafka group, which tells it who else is alive and what it is to do. */
final class Membership implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Membership.class);
    private static final Duration POLL = Duration.ofMillis(100);

    private final Kafka kafka;
    private final Member self;
    private final int shards;
    private final Runnable onPlan;
    private final Thread thread = new Thread(this::run, "belfry-membership");
    private final Set<Integer> warm = ConcurrentHashMap.newKeySet();
    /** Shards whose copy here cannot be kept, as on a full disk. Another node with a warm one should have them. */
    private final Set<Integer> troubled = ConcurrentHashMap.newKeySet();

    private final AtomicBoolean rejoinWanted = new AtomicBoolean();
    private volatile Known known = new Known(ShardAssignment.NONE, 0);
    private volatile boolean leaving;
    private volatile boolean closed;
    private int generation;
    private Set<Integer> toldWarm = Set.of();

    /** @param count of the plans that this node has been given, the same one again included */
    record Known(ShardAssignment plan, long count) {}

    Membership(Kafka kafka, Member self, int shards, Runnable onPlan) {
        this.kafka = kafka;
        this.self = self;
        this.shards = shards;
        this.onPlan = onPlan;
    }

    void join() {
        thread.start();
    }

    Member self() {
        return self;
    }

    int shards() {
        return shards;
    }

    Known known() {
        return known;
    }

    ShardAssignment plan() {
        return known.plan;
    }

    void setWarm(int shard, boolean isWarm) {
        if (isWarm) {
            warm.add(shard);
        } else {
            warm.remove(shard);
        }
    }

    void setTroubled(int shard, boolean isTroubled) {
        if (isTroubled) {
            troubled.add(shard);
        } else {
            troubled.remove(shard);
        }
    }

    /** Asks the group for the plan again. */
    void rejoin() {
        rejoinWanted.set(true);
    }

    /** Asks the group to give this node's shards to others. */
    void beginLeaving() {
        leaving = true;
        rejoin();
    }

    boolean isLeaving() {
        return leaving;
    }

    MemberState tellState() {
        ShardAssignment plan = plan();
        toldWarm = Set.copyOf(warm);
        return new MemberState(
                self,
                generation,
                IntStream.range(0, shards)
                        .filter(shard -> self.equals(plan.ownerOf(shard)) && !troubled.contains(shard))
                        .boxed()
                        .collect(Collectors.toSet()),
                toldWarm,
                leaving);
    }

    void accept(ShardAssignment plan, int ofGeneration) {
        if (!plan.members().contains(self)) {
            LOG.error(
                    "Another node advertises {} too, so this one gets no work. Give each its own cluster.advertise.",
                    self.address());
        } else if (!plan.members().equals(plan().members())) {
            LOG.info(
                    "The cluster's nodes are {}",
                    plan.members().stream().map(Member::address).toList());
        }
        generation = ofGeneration;
        known = new Known(plan, known.count + 1);
        onPlan.run();
    }

    /** Leaving tells the others at once, where a death would take them seconds to notice. */
    @Override
    public void close() {
        closed = true;
        Threads.join(thread);
    }

    private void run() {
        while (!closed) {
            try {
                takePart(kafka.member(this));
            } catch (RuntimeException e) {
                LOG.warn("This node will join the group again: {}", Printable.of(KafkaTopics.reasonOf(e)));
                LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
            }
        }
    }

    private void takePart(Consumer<byte[], byte[]> member) {
        try {
            member.subscribe(List.of(kafka.settings()));
            while (!closed) {
                if (rejoinWanted.getAndSet(false) || isWarmStandbyUntold()) {
                    member.enforceRebalance();
                }
                member.poll(POLL);
            }
        } finally {
            member.close(CloseOptions.timeout(Duration.ofSeconds(1)));
        }
    }

    private boolean isWarmStandbyUntold() {
        return warm.stream().anyMatch(shard -> !toldWarm.contains(shard) && self.equals(plan().standbyOf(shard)));
    }
}
