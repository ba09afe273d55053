package io.belfry.cluster;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.awaitility.Awaitility.await;

import io.belfry.broker.kms.StandInKms;
import io.belfry.config.ClusterConfig;
import io.belfry.server.FrozenContents;
import io.belfry.server.FrozenData;
import io.belfry.server.ServerOptions;
import io.belfry.testing.Ports;
import io.belfry.testing.TestServer;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.zip.GZIPInputStream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The Kafka topics that the first release wrote still open. */
class StoredClusterTest {
    @TempDir
    Path data;

    @AutoClose
    private final StandInKms outside = new StandInKms();

    private int port;
    private String section;

    @BeforeEach
    @SuppressWarnings("FutureReturnValueIgnored") // The commit fails if a send did.
    void loadTopics() throws IOException {
        port = Ports.free(1).get(0);
        section = "cluster: {kafka: '%s', advertise: '127.0.0.1:%d', name: test-%s, replicas: 1, shards: %d}"
                .formatted(TestCluster.kafka().addresses(), port, UUID.randomUUID(), FrozenData.SHARDS);
        ClusterConfig config = options(Duration.ZERO).config().cluster();
        Kafka kafka = new Kafka(config);
        KafkaTopics.prepare(kafka, config);
        try (Producer<byte[], byte[]> producer = kafka.producer(0)) {
            producer.initTransactions();
            producer.beginTransaction();
            recordsIn("changelog.gz", kafka.changelog()).forEach(producer::send);
            recordsIn("settings.gz", kafka.settings()).forEach(producer::send);
            producer.commitTransaction();
        }
    }

    @Test
    void theTopicsOpenWhole() {
        FrozenContents.check(this::start);
    }

    private TestServer start(Duration sinceWritten) {
        TestServer node = new TestServer(options(sinceWritten));
        for (int shard = 0; shard < FrozenData.SHARDS; shard++) {
            int index = shard;
            await().atMost(Duration.ofMinutes(1))
                    .ignoreExceptions()
                    .until(() ->
                            node.server().shards().ask(index, state -> true).await());
        }
        return node;
    }

    private ServerOptions options(Duration sinceWritten) {
        return FrozenData.options(data, sinceWritten, outside, port, section);
    }

    private static List<ProducerRecord<byte[], byte[]>> recordsIn(String file, String topic) throws IOException {
        HexFormat hex = HexFormat.of();
        try (InputStream in = new GZIPInputStream(Files.newInputStream(FrozenData.PATH.resolve("cluster/" + file)))) {
            return new String(in.readAllBytes(), US_ASCII)
                    .lines()
                    .map(line -> line.split(" ", -1))
                    .map(parts -> new ProducerRecord<>(
                            topic,
                            Integer.valueOf(parts[0]),
                            hex.parseHex(parts[1]),
                            parts[2].equals("deleted") ? null : hex.parseHex(parts[2])))
                    .toList();
        }
    }
}
