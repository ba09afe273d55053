package io.belfry.broker.testing;

import io.belfry.storage.Change;
import io.belfry.storage.Kind;
import io.belfry.storage.MemoryStore;
import io.belfry.storage.Row;
import io.belfry.storage.Store;
import io.belfry.storage.StoreException;
import io.belfry.storage.StoreKeys;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A shard's store, which outlives the shard and can fail to commit, to read and to open. */
public final class Disk implements Store {
    /** What became of a commit that was reported as failed. */
    public enum Failure {
        APPLIED,
        LOST
    }

    private final Supplier<Store> opener;
    private Store store;
    public Failure failNextCommit;

    /** Which read from now on fails, or 0 for none. */
    public int failingRead;

    public int failingOpens;

    /** Is given every commit that took effect, even one that was reported as failed. */
    public Consumer<List<Change>> applied = changes -> {};

    public Runnable beforeCommit = () -> {};
    public boolean failed;

    public Disk(Supplier<Store> opener) {
        this.opener = opener;
    }

    public static Disk inMemory() {
        MemoryStore store = new MemoryStore();
        return new Disk(() -> store);
    }

    public Store open() {
        if (failingOpens > 0) {
            failingOpens--;
            fail();
        }
        store = opener.get();
        failed = false;
        return this;
    }

    public int count(Kind kind) {
        return scan(kind.prefix(), StoreKeys.endOf(kind.prefix()), Integer.MAX_VALUE)
                .size();
    }

    @Override
    public byte[] get(byte[] key) {
        read();
        return store.get(key);
    }

    @Override
    public List<Row> scan(byte[] from, byte[] to, int limit) {
        read();
        return store.scan(from, to, limit);
    }

    @Override
    public void commit(List<Change> changes) {
        beforeCommit.run();
        Failure failure = failNextCommit;
        failNextCommit = null;
        if (failure != Failure.LOST) {
            store.commit(changes);
            applied.accept(changes);
        }
        if (failure != null) {
            fail();
        }
    }

    @Override
    public void close() {
        store.close();
    }

    private void read() {
        if (failingRead > 0 && --failingRead == 0) {
            fail();
        }
    }

    private void fail() {
        failed = true;
        throw new StoreException("simulated failure", null);
    }
}
