package io.belfry.cli.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.api.sigv4.AccessKey;
import io.belfry.cli.bench.BenchPlan.Workload;
import io.belfry.cli.client.ClientProfile;
import io.belfry.common.wire.ClientCodec;
import io.belfry.config.Config;
import io.belfry.model.Clock;
import io.belfry.model.SetupException;
import io.belfry.server.Server;
import io.belfry.server.ServerOptions;
import io.belfry.testing.TlsFiles;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs each workload against a real server, over TLS. It checks the accounting, never the speed. */
class BenchmarkTest {
    private static final int MESSAGES = 205;

    @TempDir
    static Path folder;

    private static Server server;
    private static ClientProfile profile;
    private static Vertx vertx;

    @BeforeAll
    static void start() throws IOException {
        TlsFiles tls = TlsFiles.writeTo(folder);
        server = serve(tls, folder.resolve("data"));
        Map<String, String> environment = Map.of(
                "HOME", folder.toString(),
                "AWS_ENDPOINT_URL", server.url(),
                "AWS_CA_BUNDLE", tls.certificate().toString(),
                "AWS_SHARED_CREDENTIALS_FILE",
                        folder.resolve("data/credentials").toString());
        profile = ClientProfile.find(null, null, environment::get);
        vertx = Vertx.vertx();
    }

    @AfterAll
    static void stop() {
        vertx.close().await();
        server.close();
    }

    @ParameterizedTest
    @EnumSource(Workload.class)
    void everyMessageIsAccountedForAndNothingIsLeftBehind(Workload workload) {
        for (ClientCodec codec : ClientCodec.values()) {
            BenchReport report = Benchmark.run(
                            vertx, profile, plan(workload, codec == ClientCodec.JSON ? 10 : 1, codec), line -> {})
                    .await();

            assertThat(report.check()).isEqualTo(new BenchReport.Check(MESSAGES, 0, 0, 0, 0, 0));
            assertThat(server.shards().catalog().queues().list("", "")).isEmpty();
            assertThat(server.shards().catalog().topics().list("", "")).isEmpty();
        }
    }

    @Test
    void withKmsEachResourceGetsAKeyThatIsThenScheduledForDeletion() {
        BenchPlan plan = new BenchPlan(
                Workload.FANOUT,
                10,
                500,
                true,
                2,
                3,
                2,
                Duration.ZERO,
                Duration.ZERO,
                MESSAGES,
                ClientCodec.JSON,
                true);

        assertThat(Benchmark.run(vertx, profile, plan, line -> {}).await().check())
                .isEqualTo(new BenchReport.Check(MESSAGES, 0, 0, 0, 0, 0));
        assertThat(server.shards().catalog().kmsCipher().directory().keys().list("", ""))
                .hasSize(4)
                .allMatch(key -> key.lifecycle().deletion() != null);
    }

    @Test
    void theLedgerNoticesLostRepeatedDamagedAndMisorderedMessages() {
        BenchPlan plan = plan(Workload.FIFO, 1, ClientCodec.JSON);
        Payloads payloads = new Payloads(plan);
        MessageTally tally = new MessageTally(plan, payloads);
        IntStream.range(0, 3).forEach(tally::acknowledge);

        tally.arrive(0, payloads.body(1), 0);
        tally.arrive(0, payloads.body(0), 0);
        tally.arrive(0, payloads.body(0), 0);
        tally.arrive(0, payloads.body(2) + " ", 0);

        assertThat(tally.check(0)).isEqualTo(new BenchReport.Check(3, 1, 1, 1, 1, 0));
        assertThat(payloads.body(7).getBytes(UTF_8)).hasSize(plan.bodyBytes());
    }

    @Test
    void aWrongKeyIsReportedInTheServersWords() {
        ClientProfile stranger = new ClientProfile(
                profile.endpoint(), new AccessKey("who", "what", ""), profile.region(), profile.caBundle());

        assertThatThrownBy(() -> Benchmark.run(vertx, stranger, plan(Workload.FANOUT, 1, ClientCodec.JSON), line -> {})
                        .await())
                .hasMessageStartingWith("CreateTopic was refused: InvalidClientTokenId");
    }

    @Test
    void aTlsKeyThatIsNoKeyStopsTheStartWithOneLine(@TempDir Path other) throws IOException {
        TlsFiles tls = TlsFiles.writeTo(other);
        Files.writeString(tls.key(), "not a key");

        assertThatThrownBy(() -> serve(tls, other.resolve("data")))
                .isInstanceOf(SetupException.class)
                .hasMessageContaining("'tls'");
    }

    private static Server serve(TlsFiles tls, Path data) {
        Config config = Config.load(tls.config(), name -> null);
        return Server.start(new ServerOptions(
                "127.0.0.1", 0, data, false, ServerOptions.Mode.PRODUCTION, config, Clock.SYSTEM, name -> null));
    }

    private static BenchPlan plan(Workload workload, int batch, ClientCodec codec) {
        return new BenchPlan(workload, batch, 500, true, 2, 3, 2, Duration.ZERO, Duration.ZERO, MESSAGES, codec, false);
    }
}
