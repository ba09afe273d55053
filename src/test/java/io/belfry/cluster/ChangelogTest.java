package io.belfry.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.belfry.config.ClusterConfig;
import io.belfry.model.Clock;
import io.belfry.storage.Change;
import io.belfry.storage.Kind;
import io.belfry.storage.PrivateFiles;
import io.belfry.storage.StoreKeys;
import io.belfry.testing.Clients;
import io.belfry.testing.KafkaBrokers;
import io.belfry.testing.RawHttp;
import io.belfry.testing.TestServer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.services.sqs.model.Message;

/** One node and its changelog on a real broker, which compacts it, loses its end, or goes away. */
class ChangelogTest {
    private static final String ONE_SHARD = "replicas: 1, shards: 1";

    @TempDir
    Path folder;

    @Test
    void compactionDropsWhatWasDeletedAndAnEmptyDiskRebuildsTheRest() throws Exception {
        try (TestCluster cluster = new TestCluster(folder, ONE_SHARD);
                var admin = TestCluster.kafka().admin()) {
            Clients aws = cluster.start(0).clients();
            String changelog = cluster.name + ".changelog";
            admin.incrementalAlterConfigs(Map.of(
                            new ConfigResource(ConfigResource.Type.TOPIC, changelog),
                            List.of(new AlterConfigOp(
                                    new ConfigEntry("segment.bytes", "" + (1 << 20)), AlterConfigOp.OpType.SET))))
                    .all()
                    .get();
            String waiting = aws.createQueue("waiting", Map.of());
            String busy = aws.createQueue("busy", Map.of());
            aws.sqs().sendMessage(call -> call.queueUrl(waiting).messageBody("first"));
            for (int i = 0; i < 40; i++) {
                aws.sqs().sendMessage(call -> call.queueUrl(busy).messageBody("x".repeat(500_000)));
                aws.take(busy, 1);
            }

            await().atMost(Duration.ofMinutes(1))
                    .until(() -> TestCluster.kafka().bytesOf(changelog) < 4 << 20);
            cluster.stop(0);
            PrivateFiles.deleteFolder(cluster.data(0));
            Clients rebuilt = cluster.start(0).clients();

            assertThat(rebuilt.take(waiting, 1)).extracting(Message::body).containsExactly("first");
            assertThat(rebuilt.sqs().receiveMessage(call -> call.queueUrl(busy)).messages())
                    .isEmpty();
        }
    }

    /** A second log under the first one's id stands for one that has lost its end, and has grown again. */
    @ParameterizedTest
    @ValueSource(ints = {1, 20})
    void aCacheWithWritesThatKafkaHasLostIsRebuilt(int recordsSince) throws IOException {
        Path cache = folder.resolve("cache");
        KafkaTopics topics = new KafkaTopics(1, "the same");
        for (int round = 0; round < 2; round++) {
            byte[] value = {(byte) round};
            try (TestCluster unused = new TestCluster(folder, ONE_SHARD)) {
                ClusterConfig config = unused.config(0).cluster();
                Kafka kafka = new Kafka(config);
                KafkaTopics.prepare(kafka, config);
                try (ChangelogWriter writer = new ChangelogWriter(kafka, 0);
                        Replica replica = new Replica(kafka, topics, 0, cache, Clock.SYSTEM)) {
                    writer.commit(IntStream.range(0, round == 0 ? 10 : recordsSince)
                            .mapToObj(key -> new Change(Kind.BODY.key(key), value))
                            .toList());
                    long end = writer.commitBarrier().changelog();
                    replica.requireBefore(end);
                    while (replica.offset() < end) {
                        replica.follow();
                    }

                    assertThat(replica.cache().scan(Kind.BODY.prefix(), StoreKeys.endOf(Kind.BODY.prefix()), 100))
                            .isNotEmpty()
                            .allSatisfy(row -> assertThat(row.value()).isEqualTo(value));
                }
            }
        }
    }

    @Test
    void whileKafkaIsAwayCallersAreToldToRetry() throws IOException {
        KafkaBrokers kafka = TestCluster.kafka();
        try (TestCluster cluster = new TestCluster(folder, kafka.relayedAddresses(), ONE_SHARD, "")) {
            TestServer node = cluster.start(0);
            Clients aws = node.clients();
            String url = aws.createQueue("patient", Map.of());
            aws.sqs().sendMessage(call -> call.queueUrl(url).messageBody("before"));

            kafka.setRelaysCut(true);
            try {
                cluster.skip(Duration.ofSeconds(16));
                assertThat(RawHttp.get(node.url(), "/ready"))
                        .startsWith("HTTP/1.1 503")
                        .contains("Kafka");
                assertThatThrownBy(() ->
                                aws.sqs().sendMessage(call -> call.queueUrl(url).messageBody("refused")))
                        .isInstanceOfSatisfying(
                                AwsServiceException.class,
                                refusal -> assertThat(refusal.statusCode()).isEqualTo(503));
            } finally {
                kafka.setRelaysCut(false);
            }

            await().atMost(Duration.ofMinutes(1))
                    .until(() -> RawHttp.get(node.url(), "/ready").startsWith("HTTP/1.1 200"));
            aws.sqs().sendMessage(call -> call.queueUrl(url).messageBody("after"));
            assertThat(aws.take(url, 2)).extracting(Message::body).containsExactly("before", "after");
        }
    }
}
