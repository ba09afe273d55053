package io.belfry.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.cli.bench.BenchPlan.Workload;
import io.belfry.cli.bench.BenchReport;
import io.belfry.cli.bench.Benchmark;
import io.belfry.cli.client.ClientProfile;
import io.belfry.cli.client.Session;
import io.belfry.common.wire.ClientCodec;
import io.belfry.model.SetupException;
import io.belfry.testing.KafkaBrokers;
import io.belfry.testing.TestServer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A port with the operator's certificate, and TLS with SASL to a real broker. */
class SecureClusterTest {
    @TempDir
    Path folder;

    /** Nodes serve the broker's certificate too, since it names 127.0.0.1. */
    private TestCluster cluster(String password) throws IOException {
        KafkaBrokers kafka = TestCluster.kafka();
        return new TestCluster(
                folder,
                kafka.secureAddresses(),
                """
replicas: 1, shards: 2, client: {security.protocol: SASL_SSL, sasl.mechanism: SCRAM-SHA-512, \
ssl.truststore.type: PEM, ssl.truststore.location: '%s', \
sasl.jaas.config: 'org.apache.kafka.common.security.scram.ScramLoginModule required username=belfry password="%s";'}\
""".formatted(kafka.tls().certificate(), password),
                "tls: {certificate: '%s', key: '%s'}"
                        .formatted(kafka.tls().certificate(), kafka.tls().key()));
    }

    private static Session sessionWith(TestServer node) throws IOException {
        Map<String, String> environment = Map.of(
                "AWS_ACCESS_KEY_ID",
                TestServer.KEY_ID,
                "AWS_SECRET_ACCESS_KEY",
                TestServer.SECRET,
                "AWS_CA_BUNDLE",
                TestCluster.kafka().tls().certificate().toString());
        return new Session(ClientProfile.find(node.url(), null, environment::get));
    }

    @Test
    void messagesCrossNodesAndReachKafkaEncrypted() throws IOException {
        try (TestCluster cluster = cluster(KafkaBrokers.PASSWORD)) {
            cluster.start(0);
            cluster.start(1);
            cluster.awaitBalance();

            try (Session session = sessionWith(cluster.node(0))) {
                // Ten queues all on one node would be a chance of one in 500.
                var plan = new io.belfry.cli.bench.BenchPlan(
                        Workload.FANOUT,
                        1,
                        100,
                        false,
                        0,
                        10,
                        4,
                        Duration.ZERO,
                        Duration.ZERO,
                        5,
                        ClientCodec.JSON,
                        false);
                BenchReport report = session.await((vertx, profile) -> Benchmark.run(vertx, profile, plan, line -> {}));

                assertThat(cluster.node(0).url()).startsWith("https://");
                assertThat(report.check()).isEqualTo(new BenchReport.Check(5, 0, 0, 0, 0, 0));
            }
        }
    }

    @Test
    void aWrongPasswordIsNamedButNotShown() throws IOException {
        try (TestCluster cluster = cluster("mistaken")) {
            assertThatThrownBy(() -> cluster.start(0))
                    .isInstanceOf(SetupException.class)
                    .hasMessageContaining("invalid credentials")
                    .hasMessageNotContaining("mistaken");
        }
    }
}
