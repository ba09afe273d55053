package io.belfry.monitoring;

import io.belfry.broker.shard.Mailbox;
import io.belfry.broker.shard.ShardAway;
import io.belfry.broker.shard.ShardHost;
import io.belfry.broker.shard.Shards;
import io.belfry.common.crypto.Sealer;
import io.belfry.model.ApiException;
import io.belfry.model.Clock;
import io.belfry.model.ErrorCode;
import io.belfry.monitoring.alarms.Alarms;
import io.belfry.monitoring.alarms.Evaluator;
import io.belfry.monitoring.alarms.Notifier;
import io.belfry.monitoring.metrics.MetricHistory;
import io.belfry.monitoring.metrics.Tier;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Records the history of metrics and evaluates alarms. It has threads of its own, so no event loop or shard waits. */
public final class Monitor implements ShardHost.Watcher, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Monitor.class);
    /** A crash loses at most this much history. It divides ten seconds, so a tick falls on the end of each period. */
    private static final long TICK_MILLIS = 2500;

    private static final long EXPIRY_MILLIS = Duration.ofHours(1).toMillis();
    private static final int CALL_THREADS = 2;
    private static final long STOP_SECONDS = 5;

    private final Clock clock;
    private final Shards shards;
    private final Notifier notifier;
    /** Null while the first shard is on another node. */
    private volatile @Nullable Owned owned;

    private final ScheduledThreadPoolExecutor ticker = new ScheduledThreadPoolExecutor(1, Monitor::thread);
    /** Separate from the ticker, so that a long read delays no alarm. */
    private final ExecutorService calls = Executors.newFixedThreadPool(CALL_THREADS, Monitor::thread);

    private long recordedUntil;
    private long expiredInHour;

    private record Owned(MetricHistory history, Alarms alarms) {}

    /** @param lenient whether a policy's denial is only reported */
    public Monitor(Shards shards, Sealer sealer, Clock clock, boolean lenient) {
        this.shards = shards;
        this.clock = clock;
        this.notifier = new Notifier(shards, sealer, clock, lenient);
        this.recordedUntil = Tier.TEN_SECONDS.floor(clock.wallMillis());
        ticker.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
        // After close(), the last tick cannot schedule another, and that is no error.
        ticker.setRejectedExecutionHandler(new ThreadPoolExecutor.DiscardPolicy());
        scheduleTick();
    }

    @Override
    public void arrived(int shard) {
        if (shard == 0) {
            MetricHistory history = new MetricHistory(shards, clock);
            if (shards.otherNodes() != null) {
                // The shard's previous owner has already recorded what the nodes have counted so far.
                shards.gatherMeters().await();
                history.skipToNow();
            }
            owned = new Owned(history, new Alarms(shards, notifier, clock));
        }
    }

    @Override
    public void left(int shard) {
        if (shard == 0) {
            owned = null;
        }
    }

    /** The answer arrives on the caller's event loop. */
    public <T> Future<T> withHistory(Function<MetricHistory, T> work) {
        MetricHistory history = owned().history;
        return shards.gatherMeters().compose(gathered -> call(() -> work.apply(history)));
    }

    public <T> Future<T> withAlarms(Function<Alarms, T> work) {
        Alarms alarms = owned().alarms;
        return call(() -> work.apply(alarms));
    }

    /** Records the meters, and evaluates the alarms if ten seconds have ended since the last tick. */
    public synchronized void tick() {
        Owned current = owned;
        if (current == null) {
            return;
        }
        MetricHistory history = current.history;
        Alarms alarms = current.alarms;
        shards.gatherMeters().await();
        long now = clock.wallMillis();
        long boundary = Tier.TEN_SECONDS.floor(now);
        if (boundary == recordedUntil) {
            history.record(now);
        } else {
            history.record(boundary - 1);
            recordedUntil = boundary;
            Evaluator.evaluate(alarms, history, boundary, now);
        }
        alarms.publishNotices();
        if (now / EXPIRY_MILLIS != expiredInHour) {
            history.expire();
            alarms.expireHistory();
            expiredInHour = now / EXPIRY_MILLIS;
        }
    }

    /** Stores the last counts, so it must be called before the shards close. */
    @Override
    public void close() {
        ticker.shutdown();
        calls.shutdown();
        try {
            ticker.awaitTermination(STOP_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        Owned current = owned;
        if (current != null) {
            reporting(() -> {
                shards.gatherMeters().await();
                current.history.record(clock.wallMillis());
            });
        }
    }

    private Owned owned() {
        Owned current = owned;
        if (current == null) {
            throw new ShardAway(0);
        }
        return current;
    }

    private void scheduleTick() {
        Runnable tick = () -> {
            reporting(this::tick);
            scheduleTick();
        };
        var unused = ticker.schedule(
                tick, TICK_MILLIS - Math.floorMod(clock.wallMillis(), TICK_MILLIS), TimeUnit.MILLISECONDS);
    }

    private static void reporting(Runnable work) {
        try {
            work.run();
        } catch (ApiException e) {
            LOG.warn("Metrics and alarms are held up: {}", e.getMessage());
        } catch (RuntimeException e) {
            LOG.error("Metrics and alarms are held up", e);
        }
    }

    private <T> Future<T> call(Supplier<T> work) {
        CompletableFuture<T> outcome = new CompletableFuture<>();
        try {
            calls.execute(() -> {
                try {
                    outcome.complete(work.get());
                } catch (RuntimeException e) {
                    outcome.completeExceptionally(e);
                }
            });
        } catch (RejectedExecutionException e) {
            throw ErrorCode.SERVICE_UNAVAILABLE.with("The server is stopping. Try again.");
        }
        return Mailbox.bringHere(outcome);
    }

    private static Thread thread(Runnable work) {
        Thread thread = new Thread(work, "belfry-monitor");
        thread.setDaemon(true);
        return thread;
    }
}
