package io.belfry.shard;

import static java.util.Objects.requireNonNull;

import io.belfry.crypto.Primitives;
import io.belfry.store.Store;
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
    private volatile @Nullable Surroundings surroundings;
    private volatile boolean closed;

    /**
     * A node's hold on a shard.
     *
     * @param announcement of the settings that the last commit changed, if any, which that commit's answers wait for
     */
    public record Tenure(
            Store store, BooleanSupplier responsive, Supplier<@Nullable CompletableFuture<?>> announcement) {}

    /** Background work that belongs to a shard, and runs wherever that does. */
    public interface Watcher {
        void arrived(int shard);

        default void left(int shard) {}
    }

    record Running(
            Shard shard, ShardThread thread, @Nullable Tenure tenure) {}

    ShardHost(Catalog catalog) {
        this.catalog = catalog;
        this.running = new AtomicReferenceArray<>(catalog.shardCount());
    }

    /** On one machine. It loads every shard before any runs, since one may ask the catalog about another's queues. */
    public void start(IntFunction<Store> stores, Surroundings given) {
        surroundings = given;
        for (int i = 0; i < catalog.shardCount(); i++) {
            int index = i;
            running.set(index, load(index, () -> stores.apply(index), null));
        }
        here().forEach(index -> requireNonNull(running.get(index)).thread.start());
    }

    /** In a cluster, which then has this node adopt and release shards. */
    void startEmpty(Surroundings given) {
        surroundings = given;
    }

    /** For a shard whose turns the caller runs, and which it closes. */
    void include(int index, Shard shard) {
        running.set(index, new Running(shard, new ShardThread(shard, "never started"), null));
    }

    /** The shard does not reload by itself: when it closes its store, the tenure is over. */
    public void adopt(int index, Tenure tenure) {
        Running adopted = load(index, tenure::store, tenure);
        adopted.shard.neverReload();
        running.set(index, adopted);
        adopted.thread.start();
        watchers.forEach(watcher -> watcher.arrived(index));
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
        return found == null || found.tenure == null || found.tenure.responsive.getAsBoolean() ? found : null;
    }

    IntStream here() {
        return IntStream.range(0, running.length()).filter(shard -> running.get(shard) != null);
    }

    private Running load(int index, Supplier<Store> opener, @Nullable Tenure tenure) {
        Shard shard = new Shard(
                index, opener, new SplittableRandom(Primitives.RANDOM.nextLong()), requireNonNull(surroundings));
        try {
            shard.load();
        } catch (RuntimeException e) {
            shard.close();
            throw e;
        }
        return new Running(shard, new ShardThread(shard, "belfry-shard-" + index), tenure);
    }
}
