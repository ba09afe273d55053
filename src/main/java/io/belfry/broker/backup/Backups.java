package io.belfry.broker.backup;

import static java.util.Objects.requireNonNull;

import io.belfry.broker.shard.Mailbox;
import io.belfry.broker.shard.Shards;
import io.belfry.model.ErrorCode;
import io.belfry.storage.Snapshot;
import io.belfry.storage.StoreException;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The server's side of the backups that are being taken. One thread does all the work, and starts with the first
 * backup.
 */
public final class Backups implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Backups.class);
    private static final int MOST_AT_ONCE = 4;
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(2);

    /** Snapshots keep deleted records on disk, so a backup that goes unread for this long is released. */
    public static final Duration DEFAULT_IDLE_TIMEOUT = Duration.ofMinutes(2);

    private final Shards shards;
    private final Source source;
    private final Duration idleTimeout;
    private final Map<String, Open> open = new HashMap<>();
    private final ScheduledThreadPoolExecutor worker = new ScheduledThreadPoolExecutor(1, task -> {
        Thread thread = new Thread(task, "belfry-backup");
        thread.setDaemon(true);
        return thread;
    });

    /** Where the server keeps its shards. */
    public interface Source {
        /** Null if it can be backed up. */
        @Nullable
        String whyNoBackup();

        /** Called on that shard's thread. */
        Snapshot snapshot(int shard);

        /** Null unless the master key lies in the data folder. */
        @Nullable
        String masterKeyInFile();
    }

    private record Open(List<Snapshot> snapshots, ScheduledFuture<?> expiry) {}

    /** @param idleTimeout how long a backup may go unread */
    public Backups(Shards shards, Source source, Duration idleTimeout) {
        this.shards = shards;
        this.source = source;
        this.idleTimeout = idleTimeout;
        worker.setRemoveOnCancelPolicy(true);
        worker.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
    }

    /** Refuses a server that cannot be backed up. */
    public void requirePossible() {
        String refusal = source.whyNoBackup();
        if (refusal != null) {
            throw ErrorCode.INVALID_PARAMETER.with(refusal);
        }
    }

    public @Nullable String masterKeyInFile() {
        return source.masterKeyInFile();
    }

    /** Gives the backup's id. */
    public Future<String> start() {
        requirePossible();
        return onWorker(() -> {
            if (open.size() >= MOST_AT_ONCE) {
                throw ErrorCode.SERVICE_UNAVAILABLE.with(
                        MOST_AT_ONCE + " backups are being taken already. One that was interrupted ends after "
                                + idleTimeout.toSeconds() + " seconds.");
            }
            String id = UUID.randomUUID().toString();
            keep(id, ShardSnapshots.take(shards, source::snapshot, LONGEST_PAUSE));
            return id;
        });
    }

    /** A read can be repeated, and gives the same page. */
    public Future<RecordPage> read(String id, int shard, byte[] after) {
        return onWorker(() -> {
            Open backup = open.get(id);
            if (backup == null) {
                throw ErrorCode.NOT_FOUND.with(
                        "The server has no such backup: it has restarted, or the backup went unread for "
                                + idleTimeout.toSeconds() + " seconds. Take another.");
            }
            if (shard < 0 || shard >= backup.snapshots.size()) {
                throw ErrorCode.INVALID_PARAMETER.with("There is no shard " + shard + ".");
            }
            backup.expiry.cancel(false);
            keep(id, backup.snapshots);
            try {
                return RecordPage.read(backup.snapshots.get(shard), after);
            } catch (StoreException e) {
                LOG.error("A backup of shard {} failed: {}", shard, e.getMessage());
                throw ErrorCode.INTERNAL_FAILURE.with("The backup of shard " + shard + " failed: " + e.getMessage());
            }
        });
    }

    /** Gives whether it was still open. */
    public Future<Boolean> end(String id) {
        return onWorker(() -> release(id));
    }

    /** The stores close their snapshots themselves. */
    @Override
    public void close() {
        worker.shutdown();
    }

    private void keep(String id, List<Snapshot> snapshots) {
        open.put(
                id,
                new Open(snapshots, worker.schedule(() -> release(id), idleTimeout.toMillis(), TimeUnit.MILLISECONDS)));
    }

    private boolean release(String id) {
        Open backup = open.remove(id);
        if (backup != null) {
            backup.expiry.cancel(false);
            backup.snapshots.forEach(Snapshot::close);
        }
        return backup != null;
    }

    private <T> Future<T> onWorker(Supplier<T> work) {
        return Mailbox.bringHere(CompletableFuture.completedFuture(work).thenApplyAsync(Supplier::get, worker))
                .recover(fault -> {
                    Throwable cause = fault instanceof CompletionException ? requireNonNull(fault.getCause()) : fault;
                    return Future.failedFuture(
                            cause instanceof RejectedExecutionException
                                    ? ErrorCode.SERVICE_UNAVAILABLE.with("The server is stopping.")
                                    : cause);
                });
    }
}
