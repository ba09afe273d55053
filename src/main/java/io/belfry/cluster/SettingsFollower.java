package io.belfry.cluster;

import io.belfry.broker.shard.SettingsSink;
import io.belfry.model.Clock;
import io.belfry.model.Threads;
import io.belfry.storage.Change;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the settings of every shard, from the start of their topic, so that this node can answer for any resource. */
final class SettingsFollower implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SettingsFollower.class);
    private static final Duration POLL = Duration.ofMillis(200);
    private static final long CHECK_MILLIS = 1000;
    /** Longer than Kafka takes to replace a dead broker. */
    private static final long STALE_MILLIS = 15_000;

    private final Kafka kafka;
    private final Clock clock;
    private final SettingsSink sink;
    private final List<TopicPartition> partitions;
    private final Consumer<byte[], byte[]> reader;
    private final LogEnds ends;
    private final Thread thread = new Thread(this::run, "belfry-settings");
    private final AtomicLongArray offsets;
    private final Collection<Waiter> waiters = new ConcurrentLinkedQueue<>();
    private volatile long currentAt = Long.MIN_VALUE;
    private volatile boolean closed;

    private record Waiter(int shard, long offset, CompletableFuture<Void> reached) {}

    SettingsFollower(Kafka kafka, int shards, Clock clock, SettingsSink sink) {
        this.kafka = kafka;
        this.clock = clock;
        this.sink = sink;
        this.partitions = IntStream.range(0, shards)
                .mapToObj(shard -> new TopicPartition(kafka.settings(), shard))
                .toList();
        this.offsets = new AtomicLongArray(shards);
        this.ends = new LogEnds(kafka, partitions);
        this.reader = kafka.reader("settings", Map.of("max.poll.records", 5000));
        reader.assign(partitions);
        partitions.forEach(partition -> reader.seek(partition, 0));
        thread.start();
    }

    /** Whether it lately had every change. A node that cannot say so must not judge keys or policies. */
    boolean isCurrent() {
        return currentAt > clock.monotonicMillis() - STALE_MILLIS;
    }

    CompletableFuture<Void> reach(int shard, long offset) {
        Waiter waiter = new Waiter(shard, offset, new CompletableFuture<>());
        waiters.add(waiter);
        wakeWaiters();
        return waiter.reached.orTimeout(Kafka.PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
    }

    void await(int shard, long offset) {
        KafkaTopics.await(reach(shard, offset));
    }

    /** Completes once all that was committed before this call has been applied. */
    CompletableFuture<Void> catchUp() {
        long askedAt = clock.monotonicMillis();
        return ends.ask()
                .thenCompose(found -> CompletableFuture.allOf(found.entrySet().stream()
                        .map(end -> reach(end.getKey().partition(), end.getValue()))
                        .toArray(CompletableFuture<?>[]::new)))
                .thenRun(() -> currentAt = Math.max(currentAt, askedAt));
    }

    @Override
    public void close() {
        closed = true;
        reader.wakeup();
        Threads.join(thread);
        ends.close();
        waiters.forEach(waiter -> waiter.reached.completeExceptionally(new KafkaException("the node is stopping")));
    }

    private void run() {
        CompletableFuture<?> check = CompletableFuture.completedFuture(true);
        for (long checkedAt = clock.monotonicMillis(); !closed; ) {
            try {
                applySome();
            } catch (KafkaException e) {
                if (!closed) {
                    LOG.warn("Cannot read {}: {}", kafka.settings(), KafkaTopics.reasonOf(e));
                    LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
                }
            }
            if (check.isDone() && clock.monotonicMillis() >= checkedAt + CHECK_MILLIS) {
                checkedAt = clock.monotonicMillis();
                check = catchUp();
            }
        }
        reader.close(CloseOptions.timeout(Duration.ZERO));
    }

    private void applySome() {
        for (ConsumerRecord<byte[], byte[]> record : reader.poll(POLL)) {
            sink.apply(record.partition(), new Change(record.key(), record.value()));
            offsets.set(record.partition(), record.offset() + 1);
        }
        wakeWaiters();
        // The position also passes the markers of transactions, which are no records.
        for (TopicPartition partition : partitions) {
            try {
                offsets.set(partition.partition(), reader.position(partition, Duration.ZERO));
            } catch (org.apache.kafka.common.errors.TimeoutException leaderIsChanging) {
                // The next round asks again.
            }
        }
        wakeWaiters();
    }

    private void wakeWaiters() {
        waiters.removeIf(waiter -> {
            if (offsets.get(waiter.shard) >= waiter.offset) {
                waiter.reached.complete(null);
            }
            return waiter.reached.isDone();
        });
    }
}
