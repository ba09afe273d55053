package io.belfry.cluster;

import io.belfry.model.Clock;
import io.belfry.storage.Change;
import io.belfry.storage.DiskStore;
import io.belfry.storage.Kind;
import io.belfry.storage.MemoryStore;
import io.belfry.storage.PrivateFiles;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import io.belfry.storage.ShardFormat;
import io.belfry.storage.Store;
import io.belfry.storage.StoreException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A node's copy of one shard: the changelog, applied up to an offset. It is only a cache, and is rebuilt whenever it is in doubt. */
final class Replica implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Replica.class);
    private static final Duration POLL = Duration.ofMillis(50);

    /** Half, which leaves room for clocks that disagree. */
    private static final long MAX_AGE_MILLIS = KafkaTopics.TOMBSTONE_LIFE.toMillis() / 2;

    private static final String LOG_WAS_CUT =
            "Kafka has lost writes that it holds, as after a power cut to all brokers";

    private final Path folder;
    private final KafkaTopics topics;
    private final Clock clock;
    private final TopicPartition partition;
    private final Consumer<byte[], byte[]> reader;
    private Store cache;
    private long offset;
    /** The timestamp of the record before the offset, by which the log is known to be the same. */
    private long stamp;
    /** When it was last at the log's end, or empty. It lacks no deletion that is older. */
    private long completeAt;

    private long lag = Long.MAX_VALUE;
    private boolean warm;
    private boolean readerIsPlaced;

    Replica(Kafka kafka, KafkaTopics topics, int shard, Path folder, Clock clock) {
        this.folder = folder;
        this.topics = topics;
        this.clock = clock;
        this.partition = new TopicPartition(kafka.changelog(), shard);
        this.cache = openOrRebuild();
        // A standby is in no hurry, and larger batches cost it less.
        this.reader = kafka.reader(
                "standby-" + shard,
                Map.of("fetch.min.bytes", 512 << 10, "fetch.max.wait.ms", 100, "max.poll.records", 20_000));
        reader.assign(List.of(partition));
    }

    Store cache() {
        return cache;
    }

    long offset() {
        return offset;
    }

    /** In records; {@link Long#MAX_VALUE} until it is known. */
    long lag() {
        return lag;
    }

    /** Whether it has reached the log's end. It stays warm, or a burst of traffic would upset the assignment. */
    boolean isWarm() {
        return warm;
    }

    /** Applies what has arrived, waiting a moment if nothing has. */
    void follow() {
        if (offset > 0 && clock.wallMillis() - completeAt > MAX_AGE_MILLIS) {
            startOver("it may have missed deletions that Kafka has since forgotten");
        }
        if (!readerIsPlaced) {
            reader.seek(partition, Math.max(0, offset - 1));
            readerIsPlaced = true;
        }
        List<Change> changes = new ArrayList<>();
        ConsumerRecord<byte[], byte[]> last = null;
        for (ConsumerRecord<byte[], byte[]> record : poll()) {
            if (record.offset() >= offset) {
                changes.add(new Change(record.key(), record.value()));
                last = record;
            } else if (record.timestamp() != stamp) {
                startOver(LOG_WAS_CUT);
                return;
            }
        }
        lag = reader.currentLag(partition).orElse(Long.MAX_VALUE);
        warm |= lag == 0;
        if (offset == 0) {
            completeAt = clock.wallMillis();
        }
        if (changes.stream().anyMatch(ShardFormat::endsUpgrade)) {
            // Before the position is stored, so that a crash repeats it.
            cache.commit(List.copyOf(changes));
            changes.clear();
            cache.eraseFormerValues(List.of(Kind.values()));
        }
        if (last != null) {
            apply(changes, last.offset() + 1, last.timestamp(), lag == 0);
        }
    }

    /** A copy cannot have what comes after a record that has only just been written. */
    void requireBefore(long newEnd) {
        if (offset >= newEnd) {
            startOver(LOG_WAS_CUT);
        }
    }

    /** For the owner, which has no need to read back what it has just committed. */
    void applyOwn(List<Change> changes, ChangelogWriter.Reached reached) {
        readerIsPlaced = false;
        lag = 0;
        warm = true;
        apply(new ArrayList<>(changes), reached.changelog(), reached.stamp(), true);
    }

    @Override
    public void close() {
        try {
            reader.close(CloseOptions.timeout(Duration.ZERO));
        } finally {
            cache.close();
        }
    }

    private ConsumerRecords<byte[], byte[]> poll() {
        try {
            return reader.poll(POLL);
        } catch (OffsetOutOfRangeException e) {
            if (offset == 0) {
                throw new KafkaException(
                        "the start of " + partition + " has been deleted, so the shard cannot be rebuilt");
            }
            startOver("Kafka does not have the offset that it is at");
            return ConsumerRecords.empty();
        }
    }

    private void apply(List<Change> changes, long reached, long lastStamp, boolean atEnd) {
        completeAt = atEnd ? clock.wallMillis() : completeAt;
        changes.add(new Change(
                Kind.CACHE_POSITION.prefix(),
                new RecordWriter()
                        .text(topics.changelogId())
                        .number(reached)
                        .number(completeAt)
                        .number(lastStamp)
                        .toBytes()));
        cache.commit(changes);
        offset = reached;
        stamp = lastStamp;
    }

    private Store openOrRebuild() {
        if (Files.isDirectory(folder)) {
            try {
                Store found = DiskStore.openCache(folder, false, topics.shards());
                byte[] stored = found.get(Kind.CACHE_POSITION.prefix());
                RecordReader in = stored == null ? null : new RecordReader(stored);
                if (in != null && in.text().equals(topics.changelogId())) {
                    offset = in.number();
                    completeAt = in.number();
                    stamp = in.number();
                    return found;
                }
                found.close();
            } catch (StoreException e) {
                LOG.warn("Rebuilding the cache of {}: {}", partition, e.getMessage());
            }
        }
        return emptyCache();
    }

    private void startOver(String why) {
        LOG.warn("Rebuilding the cache of {}: {}", partition, why);
        cache.close();
        // Closed again, harmlessly, if the next line throws.
        cache = new MemoryStore();
        cache = emptyCache();
    }

    private Store emptyCache() {
        offset = 0;
        readerIsPlaced = false;
        lag = Long.MAX_VALUE;
        warm = false;
        PrivateFiles.deleteFolder(folder);
        return DiskStore.openCache(folder, true, topics.shards());
    }
}
