package io.belfry.broker.shard;

import static java.util.Objects.requireNonNull;

import io.belfry.common.crypto.Primitives;
import io.belfry.storage.Store;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Runs this process's shards, each on its own thread. One machine has all of them. In a cluster, they come and go. */
public final class ShardHost {
    private final Catalog catalog;
    private final AtomicReferenceArray<@Nullable Running> running;
    private final List<Watcher> watchers = new CopyOnWriteArrayList<>();
    private volatile @Nullable ShardEnvironment environment;
    private volatile boolean closed;

    /**
     * A node's ownership of a shard.
     *
     * @param announcement completes when the settings that the last commit changed have been announced to the other
     *     nodes; that commit's answers wait for it. It gives null if no settings changed.
     */
    public record Ownership(
            Store store, BooleanSupplier responsive, Supplier<@Nullable CompletableFuture<?>> announcement) {}

    /** Background work that belongs to a shard, and runs wherever that does. */
    public interface Watcher {
        void arrived(int shard);

        default void left(int shard) {}
    }

    record Running(
            Shard shard, ShardThread thread, @Nullable Ownership ownership) {}

    ShardHost(Catalog catalog) {
        this.catalog = catalog;
        this.running = new AtomicReferenceArray<>(catalog.shardCount());
    }

    /**
     * Starts all shards, on one machine. All are loaded before any runs, since a shard may look up another's queues.
     */
    public void start(IntFunction<Store> stores, ShardEnvironment given) {
        environment = given;
        for (int i = 0; i < catalog.shardCount(); i++) {
            int index = i;
            running.set(index, load(index, () -> stores.apply(index), null));
        }
        here().forEach(index -> requireNonNull(running.get(index)).thread.start());
    }

    /** Starts with no shards. The cluster then tells this node which to adopt and release. */
    void startEmpty(ShardEnvironment given) {
        environment = given;
    }

    /** Adds a shard without starting its thread. The caller runs its turns and closes it. */
    public void include(int index, Shard shard) {
        running.set(index, new Running(shard, new ShardThread(shard, "never started"), null));
    }

    /**
     * Starts to run the shard here. If this throws, the shard is not running. It does not reload by itself: when it closes its store, the ownership is over.
     */
    public void adopt(int index, Ownership ownership) {
        Running adopted = load(index, ownership::store, ownership);
        adopted.shard.neverReload();
        running.set(index, adopted);
        adopted.thread.start();
        try {
            watchers.forEach(watcher -> watcher.arrived(index));
        } catch (RuntimeException e) {
            release(index);
            throw e;
        }
    }

    public void release(int index) {
        Running leaving = requireNonNull(running.getAndSet(index, null));
        leaving.shard.endLongPolls();
        leaving.thread.stop();
        catalog.dropGaugesOf(index);
        watchers.forEach(watcher -> watcher.left(index));
    }

    /** The watcher is told at once about the shards that are already here. */
    public void watch(Watcher watcher) {
        watchers.add(watcher);
        here().forEach(watcher::arrived);
    }

    /** Whether this node runs the shard and accepts requests for it. On one machine this is always true. */
    public boolean isHere(int shard) {
        return admitting(shard) != null;
    }

    /** Whether this node has the shard, even if the shard accepts no requests just now. */
    public boolean isHeld(int shard) {
        return running.get(shard) != null;
    }

    public boolean isClosed() {
        return closed;
    }

    /** In a cluster, all shards have already been released by now. */
    void close() {
        closed = true;
        here().forEach(index -> requireNonNull(running.get(index)).thread.stop());
    }

    boolean areAllReady() {
        return here().allMatch(index -> requireNonNull(running.get(index)).shard.isReady());
    }

    @Nullable
    Running admitting(int shard) {
        Running found = running.get(shard);
        return found == null || found.ownership == null || found.ownership.responsive.getAsBoolean() ? found : null;
    }

    IntStream here() {
        return IntStream.range(0, running.length()).filter(shard -> running.get(shard) != null);
    }

    private Running load(int index, Supplier<Store> opener, @Nullable Ownership ownership) {
        Shard shard = new Shard(
                index, opener, new SplittableRandom(Primitives.RANDOM.nextLong()), requireNonNull(environment));
        try {
            shard.load();
        } catch (RuntimeException e) {
            shard.close();
            throw e;
        }
        return new Running(shard, new ShardThread(shard, "belfry-shard-" + index), ownership);
    }
}
