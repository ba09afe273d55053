package io.belfry.cluster;

import io.belfry.broker.shard.ShardHost;
import io.belfry.broker.shard.Shards;
import io.belfry.common.model.Clock;
import io.belfry.common.model.Printable;
import io.belfry.common.model.SetupException;
import io.belfry.common.model.Threads;
import io.belfry.storage.PrivateFiles;
import io.belfry.storage.StoreException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Does for one shard, on a thread of its own, what the plan asks of this node: nothing, keep a copy, or own it. */
final class ShardSupervisor {
    private static final Logger LOG = LoggerFactory.getLogger(ShardSupervisor.class);
    private static final long PAUSE_MILLIS = 500;
    /** How long a commit may hold up giving the shard away. */
    private static final long RELEASE_SECONDS = 2;

    private final int shard;
    private final Duties duties;
    private final Membership membership;
    private final Thread thread;
    private @Nullable Replica replica;
    /** Fencing favours whoever comes last, so each plan allows one takeover: a deposed owner must hear from the group first. */
    private long spentPlan;

    private volatile CompletableFuture<Boolean> released = CompletableFuture.completedFuture(true);
    private volatile long lag = Long.MAX_VALUE;
    private volatile boolean closed;

    /** What the supervisors of a node share. */
    record Duties(
            Kafka kafka,
            KafkaTopics topics,
            Path caches,
            Clock clock,
            Shards shards,
            SettingsFollower settings,
            Others others) {}

    /** What a supervisor asks of the other nodes. Each future completes once those that answer in time have done it. */
    interface Others {
        /** To read the shard's settings up to the offset. */
        CompletableFuture<?> announce(int shard, long offset);

        /** To finish their last commit to the shard. Fencing would leave its callers in doubt. */
        CompletableFuture<?> awaitRelease(int shard);
    }

    ShardSupervisor(int shard, Duties duties, Membership membership) {
        this.shard = shard;
        this.duties = duties;
        this.membership = membership;
        this.thread = new Thread(this::run, "belfry-keeper-" + shard);
    }

    void start() {
        thread.start();
    }

    void wake() {
        LockSupport.unpark(thread);
    }

    /** How many records this node's copy is behind; {@link Long#MAX_VALUE} if that is not known. */
    long lag() {
        return lag;
    }

    /** Complete whenever this node is not serving the shard. */
    CompletableFuture<Boolean> released() {
        return released;
    }

    void beginStop() {
        closed = true;
        wake();
    }

    /** One that waits for Kafka to come back is interrupted. */
    void awaitStop() {
        Threads.join(thread, Duration.ofSeconds(RELEASE_SECONDS + 1));
        thread.interrupt();
        Threads.join(thread);
    }

    private void run() {
        while (!closed) {
            try {
                step();
            } catch (RuntimeException e) {
                // Whatever it is, the plan still counts on this thread.
                boolean foreseen =
                        e instanceof KafkaException || e instanceof StoreException || e instanceof SetupException;
                if (!foreseen) {
                    LOG.error("Shard {} is held up", shard, e);
                } else if (!closed) {
                    LOG.warn("Shard {} is held up: {}", shard, Printable.of(KafkaTopics.reasonOf(e)));
                }
                closeReplica();
                pause();
            }
        }
        closeReplica();
    }

    private void step() {
        Membership.Known known = membership.known();
        if (isOwner() && known.count() > spentPlan) {
            try {
                own(replica());
            } finally {
                released.complete(true);
                spentPlan = membership.known().count();
                if (isOwner()) {
                    membership.setWarm(shard, false);
                    membership.setTroubled(shard, true);
                    membership.rejoin();
                }
            }
        } else if (isOwner() || membership.self().equals(known.plan().standbyOf(shard))) {
            follow(replica());
        } else {
            closeReplica();
            // A node that stops, or has yet to join, will want its copies soon.
            if (known.plan().members().contains(membership.self())
                    && !membership.isLeaving()
                    && Files.exists(folder())) {
                PrivateFiles.deleteFolder(folder());
            }
            pause();
        }
    }

    private void own(Replica copy) {
        duties.others.awaitRelease(shard).join();
        try (ChangelogWriter writer = new ChangelogWriter(duties.kafka, shard)) {
            ChangelogWriter.Reached barrier = writer.commitBarrier();
            copy.requireBefore(barrier.changelog());
            while (isOwner() && copy.offset() < barrier.changelog()) {
                follow(copy);
            }
            if (isOwner()) {
                duties.settings.await(shard, barrier.settings());
                serve(writer, copy);
            }
        }
    }

    private void serve(ChangelogWriter writer, Replica copy) {
        AtomicReference<CompletableFuture<?>> announced = new AtomicReference<>();
        ChangelogStore store = new ChangelogStore(
                writer,
                copy,
                duties.clock,
                settings -> {
                    if (settings > 0) {
                        announced.set(duties.others.announce(shard, settings));
                        duties.settings.await(shard, settings);
                    } else {
                        announced.set(null);
                    }
                },
                this::wake);
        released = new CompletableFuture<>();
        duties.shards.host().adopt(shard, new ShardHost.Ownership(store, store::isResponsive, announced::get));
        LOG.info("Serving shard {}", shard);
        lag = 0;
        membership.setTroubled(shard, false);
        membership.setWarm(shard, true);
        while (isOwner() && !store.isClosed()) {
            pause();
        }
        boolean failed = store.isClosed();
        var unused = CompletableFuture.runAsync(
                writer::close, CompletableFuture.delayedExecutor(RELEASE_SECONDS, TimeUnit.SECONDS));
        duties.shards.host().release(shard);
        released.complete(true);
        if (failed) {
            throw new StoreException("its last turn failed, so it is loaded again", null);
        }
        LOG.info("Gave up shard {}", shard);
    }

    private void follow(Replica copy) {
        copy.follow();
        lag = copy.lag();
        if (copy.isWarm()) {
            membership.setTroubled(shard, false);
        }
        membership.setWarm(shard, copy.isWarm());
    }

    private boolean isOwner() {
        return !closed && membership.self().equals(membership.plan().ownerOf(shard));
    }

    private Replica replica() {
        if (replica == null) {
            replica = new Replica(duties.kafka, duties.topics, shard, folder(), duties.clock);
        }
        return replica;
    }

    private void closeReplica() {
        membership.setWarm(shard, false);
        lag = Long.MAX_VALUE;
        Replica open = replica;
        replica = null;
        if (open != null) {
            var unused = Thread.interrupted();
            open.close();
        }
    }

    private Path folder() {
        return duties.caches.resolve("shard-" + shard);
    }

    private static void pause() {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(PAUSE_MILLIS));
    }
}
