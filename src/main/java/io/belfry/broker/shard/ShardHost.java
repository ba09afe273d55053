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

/** The shards that run in this process, each on its thread: all of them on one machine, and changing ones in a cluster. */
public final class ShardHost {
    private final Catalog catalog;
    private final AtomicReferenceArray<@Nullable Running> running;
    private final List<Watcher> watchers = new CopyOnWriteArrayList<>();
    private volatile @Nullable ShardEnvironment environment;
    private volatile boolean closed;

    /**
     * A node's hold on a shard.
     *
     * @param announcement of the settings that the last commit changed, if any, which that commit's answers wait for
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

    /** On one machine. It loads every shard before any runs, since one may ask the catalog about another's queues. */
    public void start(IntFunction<Store> stores, ShardEnvironment given) {
        environment = given;
        for (int i = 0; i < catalog.shardCount(); i++) {
            int index = i;
            running.set(index, load(index, () -> stores.apply(index), null));
        }
        here().forEach(index -> requireNonNull(running.get(index)).thread.start());
    }

    /** In a cluster, which then has this node adopt and release shards. */
    void startEmpty(ShardEnvironment given) {
        environment = given;
    }

    /** For a shard whose turns the caller runs, and which it closes. */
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

    /** It is told at once of the shards that are here already. */
    public void watch(Watcher watcher) {
        watchers.add(watcher);
        here().forEach(watcher::arrived);
    }

    /** Whether this node runs the shard and lets callers in. On one machine, a shard refuses for itself when it must. */
    public boolean isHere(int shard) {
        return admitting(shard) != null;
    }

    /** Whether this node has the shard, even if that lets no callers in just now. */
    public boolean isHeld(int shard) {
        return running.get(shard) != null;
    }

    public boolean isClosed() {
        return closed;
    }

    /** In a cluster, the shards have been released before. */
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
