package io.belfry.cluster;

import static java.util.Objects.requireNonNull;

import io.belfry.broker.shard.ShardSplitter;
import io.belfry.model.SetupException;
import io.belfry.storage.Change;
import io.belfry.storage.Kind;
import io.belfry.storage.Store;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/** Fills a new cluster's topics with shards that were made elsewhere. No node starts on them until it has finished. */
public final class Upload {
    private static final int COMMIT_BYTES = 8 << 20;

    private final Kafka kafka;

    /** @throws SetupException unless the topics have never been written to */
    Upload(Kafka kafka, int shards) {
        this.kafka = kafka;
        try (LogEnds ends = new LogEnds(
                kafka,
                IntStream.range(0, shards)
                        .mapToObj(shard -> new TopicPartition(kafka.changelog(), shard))
                        .toList())) {
            if (KafkaTopics.await(ends.ask()).values().stream().anyMatch(end -> end > 0)) {
                throw new SetupException("The topic " + kafka.changelog()
                        + " has been used. An import needs a new cluster: give it another cluster.name.");
            }
        }
        commit(new Change(ClusterStorage.FORMAT, ClusterStorage.UNFINISHED));
    }

    /** Returns how many records it had. */
    public long add(int shard, Store store) {
        AtomicLong records = new AtomicLong();
        AtomicLong bytes = new AtomicLong();
        List<Change> batch = new ArrayList<>();
        try (ChangelogWriter writer = new ChangelogWriter(kafka, shard)) {
            for (Kind kind : EnumSet.complementOf(EnumSet.of(Kind.CHECKPOINT))) {
                ShardSplitter.forEachPage(store, kind, page -> {
                    batch.addAll(page);
                    records.addAndGet(page.size());
                    if (bytes.addAndGet(page.stream()
                                    .mapToLong(each -> each.key().length + requireNonNull(each.value()).length)
                                    .sum())
                            > COMMIT_BYTES) {
                        writer.commit(batch);
                        batch.clear();
                        bytes.set(0);
                    }
                });
            }
            writer.commit(batch);
        } catch (KafkaException e) {
            throw failed(e);
        }
        return records.get();
    }

    public void finish() {
        commit(new Change(ClusterStorage.FORMAT, ClusterStorage.VERSION));
    }

    private void commit(Change change) {
        try (ChangelogWriter writer = new ChangelogWriter(kafka, 0)) {
            writer.commit(List.of(change));
        } catch (KafkaException e) {
            throw failed(e);
        }
    }

    private static SetupException failed(KafkaException cause) {
        return new SetupException(
                "The import failed, and the data folder is as it was: " + KafkaTopics.reasonOf(cause), cause);
    }
}
