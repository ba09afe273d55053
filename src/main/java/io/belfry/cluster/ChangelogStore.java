package io.belfry.cluster;

import io.belfry.model.Clock;
import io.belfry.storage.Change;
import io.belfry.storage.Kind;
import io.belfry.storage.Row;
import io.belfry.storage.Store;
import io.belfry.storage.StoreException;
import java.util.Collection;
import java.util.List;
import java.util.function.LongConsumer;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/** The store of a shard that this node owns: a commit is a Kafka transaction, and reads come from the replica. */
final class ChangelogStore implements Store {
    /** A turn that only reads may rest on a commit this recent, long before the group could have replaced this node. */
    private static final long TRUST_MILLIS = 1000;
    /** Callers are not let in behind a commit that has taken this long. */
    private static final long STALL_MILLIS = 2000;

    private static final long IDLE = Long.MAX_VALUE;

    private final ChangelogWriter writer;
    private final Replica replica;
    private final Clock clock;
    private final LongConsumer onSettings;
    private final Runnable onClose;
    private long confirmedAt;
    private volatile long committingSince = IDLE;
    private volatile boolean closed;

    /** @param onSettings gets the offset that the settings have reached with each commit, or 0 if it changed none */
    ChangelogStore(ChangelogWriter writer, Replica replica, Clock clock, LongConsumer onSettings, Runnable onClose) {
        this.writer = writer;
        this.replica = replica;
        this.clock = clock;
        this.onSettings = onSettings;
        this.onClose = onClose;
        this.confirmedAt = clock.monotonicMillis() - TRUST_MILLIS;
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        return replica.cache().get(key);
    }

    @Override
    public List<Row> scan(byte[] from, byte[] to, int limit) {
        return replica.cache().scan(from, to, limit);
    }

    @Override
    public void commit(List<Change> changes) {
        long now = clock.monotonicMillis();
        if (changes.isEmpty() && now - confirmedAt < TRUST_MILLIS) {
            return;
        }
        committingSince = now;
        try {
            List<Change> net =
                    changes.isEmpty() ? List.of(new Change(Kind.OWNER_CHECK.prefix(), new byte[0])) : changes;
            ChangelogWriter.Reached reached = writer.commit(net);
            confirmedAt = now;
            replica.applyOwn(net, reached);
            onSettings.accept(reached.settings());
        } catch (KafkaException | IllegalStateException e) {
            throw new StoreException("Kafka did not confirm a commit: " + KafkaTopics.reasonOf(e), e);
        } finally {
            committingSince = IDLE;
        }
    }

    /** A transaction takes five rounds of replication. */
    @Override
    public boolean hasCostlyCommits() {
        return true;
    }

    /** Kafka drops its own copies when it compacts the changelog. */
    @Override
    public void eraseFormerValues(Collection<Kind> kinds) {
        replica.cache().eraseFormerValues(kinds);
    }

    boolean isResponsive() {
        long since = committingSince;
        return !closed && (since == IDLE || clock.monotonicMillis() - since < STALL_MILLIS);
    }

    boolean isClosed() {
        return closed;
    }

    /** The writer and the replica outlive it. */
    @Override
    public void close() {
        closed = true;
        onClose.run();
    }
}
