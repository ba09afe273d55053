package io.belfry.cluster;

import static java.util.Objects.requireNonNull;

import io.belfry.broker.shard.SettingsSink;
import io.belfry.storage.Change;
import io.belfry.storage.Kind;
import io.belfry.storage.MemoryStore;
import io.belfry.storage.Row;
import io.belfry.storage.Store;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The server's secrets as a store, for a node that is starting. The first node to find none commits them for all. */
final class ClusterSecrets implements Store, SettingsSink {
    private final Kafka kafka;
    private final MemoryStore secrets = new MemoryStore();
    private @Nullable ChangelogWriter writer;

    ClusterSecrets(Kafka kafka) {
        this.kafka = kafka;
    }

    /** Fences any rival, so that of several nodes that start together only the last can commit. */
    ChangelogWriter.Reached claim() {
        writer = new ChangelogWriter(kafka, 0);
        return writer.commitBarrier();
    }

    @Override
    public synchronized void apply(int shard, Change change) {
        if (Kind.of(change.key()) == Kind.SECRET) {
            secrets.commit(List.of(change));
        }
    }

    @Override
    public synchronized byte @Nullable [] get(byte[] key) {
        return secrets.get(key);
    }

    @Override
    public synchronized List<Row> scan(byte[] from, byte[] to, int limit) {
        return secrets.scan(from, to, limit);
    }

    @Override
    public void commit(List<Change> changes) {
        requireNonNull(writer, "only a founder writes").commit(changes);
        changes.forEach(change -> apply(0, change));
    }

    @Override
    public void close() {
        if (writer != null) {
            writer.close();
            writer = null;
        }
    }
}
