package io.belfry.broker.redrive;

import io.belfry.broker.redrive.Redrive.State;
import io.belfry.broker.shard.Mailbox;
import io.belfry.broker.shard.ShardAway;
import io.belfry.broker.shard.ShardHost;
import io.belfry.broker.shard.Shards;
import io.belfry.broker.topic.SubscriptionName;
import io.belfry.common.model.ApiException;
import io.belfry.common.model.Clock;
import io.belfry.common.model.ErrorCode;
import io.belfry.common.model.Printable;
import io.belfry.storage.DiskRoom;
import io.belfry.storage.Kind;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs redrives and replays, one at most for each subscription, on one event loop. Any thread may call it. */
public final class Redrives implements ShardHost.Watcher {
    private static final Logger LOG = LoggerFactory.getLogger(Redrives.class);
    private static final long RETRY_MILLIS = 1000;

    private final Shards shards;
    private final Vertx vertx;
    private final Executor loop;
    private final Clock clock;
    private final DiskRoom disk;
    private final Map<SubscriptionName, Job> running = new HashMap<>();
    private final Map<SubscriptionName, Promise<Redrive>> cancelling = new HashMap<>();

    public Redrives(Shards shards, Vertx vertx, Executor loop, Clock clock, DiskRoom disk) {
        this.disk = disk;
        this.shards = shards;
        this.vertx = vertx;
        this.loop = loop;
        this.clock = clock;
    }

    /** Goes on with those that were running when the shard last stopped. */
    @Override
    public void arrived(int shard) {
        loop.execute(() -> shards.ask(shard, state -> {
                    List<Job> jobs = new ArrayList<>();
                    state.context()
                            .transaction()
                            .forEach(
                                    Kind.REDRIVE.prefix(),
                                    row -> jobs.add(Job.decode(
                                            shards, row.value(), state.context().sealer())));
                    return jobs;
                })
                .onSuccess(jobs -> jobs.stream().filter(Job::isRunning).forEach(job -> {
                    if (running.putIfAbsent(job.order().subscription(), job) == null) {
                        run(job);
                    }
                }))
                .onFailure(unavailable -> {
                    if (shards.host().isHeld(shard)) {
                        after(RETRY_MILLIS, () -> arrived(shard));
                    }
                }));
    }

    @Override
    public void left(int shard) {
        loop.execute(() -> running.entrySet().removeIf(each -> {
            if (shards.catalog().shardOf(each.getKey().topic()) != shard) {
                return false;
            }
            each.getValue().abandon();
            Promise<Redrive> waiting = cancelling.remove(each.getKey());
            if (waiting != null) {
                waiting.fail(new ShardAway(shard));
            }
            return true;
        }));
    }

    public Future<Redrive> start(Order order) {
        return onLoop(() -> {
            shards.requireHere(order.subscription().topic());
            Job job = new Job(shards, order);
            return job.check().compose(possible -> {
                if (running.putIfAbsent(order.subscription(), job) != null) {
                    throw ErrorCode.INVALID_STATE.with(
                            "A redrive or replay to this subscription is already running. Follow it with --status, or end it with --cancel.");
                }
                return job.save().onComplete(saved -> run(job));
            });
        });
    }

    /** The latest, as last stored. */
    public Future<Redrive> find(SubscriptionName subscription) {
        return shards.ask(subscription.topic(), state -> {
            byte[] stored = state.context().transaction().get(Job.keyOf(subscription));
            if (stored == null) {
                throw ErrorCode.NOT_FOUND.with("The subscription has had no redrive or replay.");
            }
            return Job.decode(shards, stored, state.context().sealer()).progress();
        });
    }

    /** Answers once the messages that are under way have been settled, so its counts are final. */
    public Future<Redrive> cancel(SubscriptionName subscription) {
        return onLoop(() -> {
            shards.requireHere(subscription.topic());
            Job job = running.get(subscription);
            if (job == null) {
                throw ErrorCode.INVALID_STATE.with("No redrive or replay to this subscription is running.");
            }
            job.end(State.CANCELLED, "");
            Promise<Redrive> ended = cancelling.computeIfAbsent(subscription, absent -> Promise.promise());
            return job.save().compose(saved -> ended.future());
        });
    }

    private void run(Job job) {
        if (job.isAbandoned()) {
            return;
        }
        long began = clock.monotonicMillis();
        Future<Long> slice =
                job.isRunning() ? Future.succeededFuture(job).compose(this::runSlice) : Future.succeededFuture(0L);
        slice.recover(fault -> stopUnlessTransient(job, fault))
                .compose(lasting -> {
                    // Before the end can be seen, so that whoever sees it can start another.
                    if (!job.isRunning()) {
                        running.remove(job.order().subscription(), job);
                    }
                    return job.save().map(lasting);
                })
                .onFailure(unavailable -> after(RETRY_MILLIS, () -> run(job)))
                .onSuccess(lasting -> {
                    if (job.isRunning()) {
                        after(began + lasting - clock.monotonicMillis(), () -> run(job));
                    } else {
                        Promise<Redrive> ended = cancelling.remove(job.order().subscription());
                        if (ended != null) {
                            ended.complete(job.progress());
                        }
                        LOG.info(
                                "Redrive to {}: {}",
                                job.order().subscription().arn(),
                                Printable.of(job.progress().toString()));
                    }
                });
    }

    /** A replay adds messages, where a redrive only moves them, so it waits while the disk is full. */
    private Future<Long> runSlice(Job job) {
        if (job.order().source() == Order.Source.ARCHIVE) {
            disk.requireRoom();
        }
        return job.runSlice(clock.wallMillis());
    }

    private static Future<Long> stopUnlessTransient(Job job, Throwable fault) {
        if (fault instanceof ApiException refusal && !refusal.code().isSenderFault()) {
            return Future.failedFuture(fault);
        }
        if (!(fault instanceof ApiException)) {
            LOG.error("A redrive failed", fault);
        }
        job.end(State.STOPPED, String.valueOf(fault.getMessage()));
        return Future.succeededFuture(0L);
    }

    private void after(long millis, Runnable task) {
        if (shards.host().isClosed()) {
            return;
        }
        if (millis <= 0) {
            loop.execute(task);
        } else {
            vertx.setTimer(millis, due -> loop.execute(task));
        }
    }

    private <T> Future<T> onLoop(Supplier<Future<T>> work) {
        CompletableFuture<T> result = new CompletableFuture<>();
        loop.execute(() -> Future.succeededFuture(work)
                .compose(Supplier::get)
                .onComplete(result::complete, result::completeExceptionally));
        return Mailbox.bringHere(result);
    }
}
