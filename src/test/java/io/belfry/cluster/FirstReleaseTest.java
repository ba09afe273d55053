package io.belfry.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.belfry.config.ClusterConfig;
import io.belfry.model.SetupException;
import io.belfry.storage.Change;
import io.belfry.storage.Format;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A node of the first release is played by a member of the group that has another assignor, and by its shard's writer. */
class FirstReleaseTest {
    @Test
    void aNodeDoesNotStartBesideOneAndLeavesItUndisturbed(@TempDir Path folder) throws IOException {
        try (TestCluster cluster = new TestCluster(folder, "replicas: 1, shards: 1")) {
            ClusterConfig config = cluster.config(0).cluster();
            Kafka kafka = new Kafka(config);
            KafkaTopics.prepare(kafka, config);
            try (ChangelogWriter oldOwner = new ChangelogWriter(kafka, 0);
                    Consumer<byte[], byte[]> oldMember = new KafkaConsumer<>(
                            Map.of(
                                    "bootstrap.servers",
                                    config.kafka(),
                                    "group.id",
                                    kafka.group(),
                                    "enable.auto.commit",
                                    false),
                            new ByteArrayDeserializer(),
                            new ByteArrayDeserializer())) {
                long settings = oldOwner.commit(
                                List.of(new Change(ClusterStorage.FORMAT, ClusterVersion.encode(Format.FIRST))))
                        .settings();
                oldMember.subscribe(List.of(kafka.settings()));
                while (oldMember.assignment().isEmpty()) {
                    oldMember.poll(Duration.ofMillis(100));
                }

                CompletableFuture<Throwable> refusal =
                        CompletableFuture.supplyAsync(() -> catchThrowable(() -> cluster.start(0)));
                await().atMost(Duration.ofMinutes(1)).until(() -> {
                    cluster.skip(Duration.ofSeconds(2));
                    return refusal.isDone();
                });

                assertThat(refusal.join()).isInstanceOf(SetupException.class).hasMessageContaining("Stop all nodes");
                // It has not been fenced, and only the marker of its own transaction lies between its two records.
                assertThat(oldOwner.commitBarrier().settings()).isEqualTo(settings + 2);
            }
        }
    }
}
