package io.belfry.api.http.connection;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.belfry.common.net.TrustedCertificates;
import io.belfry.config.Config;
import io.belfry.model.Clock;
import io.belfry.model.SetupException;
import io.belfry.server.ServerOptions;
import io.belfry.testing.TestServer;
import io.belfry.testing.TlsFiles;
import io.vertx.core.Vertx;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.KeyPairGenerator;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLHandshakeException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CertificateWatchTest {
    private final PrintStream realErrors = System.err;
    private final ByteArrayOutputStream log = new ByteArrayOutputStream();
    private final Vertx vertx = Vertx.vertx();
    private final List<String> served = new ArrayList<>();
    private Duration ahead = Duration.ZERO;
    private TlsFiles live;
    private TlsFiles renewed;

    @BeforeEach
    void write(@TempDir Path first, @TempDir Path second) throws IOException {
        live = TlsFiles.writeTo(first);
        renewed = TlsFiles.writeTo(second);
        System.setErr(new PrintStream(log, true, UTF_8));
    }

    @AfterEach
    void close() {
        System.setErr(realErrors);
        vertx.close().await();
    }

    @Test
    void newConnectionsGetTheRenewedCertificateAndOpenOnesGoOn(@TempDir Path data) throws Exception {
        try (TestServer server =
                TestServer.start(data, ServerOptions.Mode.PRODUCTION, Config.load(live.config(), name -> null))) {
            HttpClient early = trusting(live);
            assertThat(health(early, server)).isEqualTo(200);
            assertThatThrownBy(() -> health(trusting(renewed), server)).isInstanceOf(SSLHandshakeException.class);

            renew();
            await().until(() -> log.toString(UTF_8).contains("New connections get"));

            for (int connection = 0; connection < 4; connection++) {
                assertThat(health(trusting(renewed), server)).isEqualTo(200);
            }
            assertThat(health(early, server)).isEqualTo(200);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "new certificate alone, does not belong", "key of another kind, algorithm does not match",
                "half a certificate, not a pair",
        "half a chain, not a pair", "empty key, not a pair", "no key, key.pem cannot be read",
        "expired, expired at", "early, not valid before"
    })
    void aBadPairIsReportedOnceAndTheOldOneStays(String fault, String said) throws Exception {
        CertificateWatch watch = watch();
        String whole = Files.readString(renewed.certificate());
        String oldKey = Files.readString(live.key());
        renew();
        switch (fault) {
            case "new certificate alone" -> Files.writeString(live.key(), oldKey);
            case "key of another kind" ->
                Files.writeString(
                        live.key(),
                        "-----BEGIN PRIVATE KEY-----\n"
                                + Base64.getMimeEncoder()
                                        .encodeToString(KeyPairGenerator.getInstance("RSA")
                                                .generateKeyPair()
                                                .getPrivate()
                                                .getEncoded())
                                + "\n-----END PRIVATE KEY-----\n");
            case "half a certificate" -> Files.writeString(live.certificate(), whole.substring(0, 200));
            case "half a chain" -> Files.writeString(live.certificate(), whole + whole.substring(0, 200));
            case "empty key" -> Files.writeString(live.key(), "");
            case "no key" -> Files.delete(live.key());
            case "expired" -> ahead = Duration.ofDays(2);
            default -> ahead = Duration.ofDays(-2);
        }

        assertThat(List.of(watch.look(), watch.look(), watch.look())).containsOnly(false);
        assertThat(served).hasSize(1);
        assertThat(log.toString(UTF_8)).containsOnlyOnce(said).containsOnlyOnce("The old certificate stays in use");

        ahead = Duration.ZERO;
        renew();
        watch.look();
        watch.look();
        assertThat(served).hasSize(2).endsWith(whole);
    }

    @Test
    void aPairThatIsWrittenFileByFileRaisesNoAlarm() throws IOException {
        CertificateWatch watch = watch();
        // As a Windows editor saves it.
        Files.writeString(
                live.certificate(),
                "\ufeff" + Files.readString(renewed.certificate()).replaceAll("\r?\n", "\r\n"));
        assertThat(watch.look()).isFalse();
        Files.delete(live.key());
        Files.createSymbolicLink(live.key(), renewed.key());

        assertThat(List.of(watch.look(), watch.look(), watch.look())).containsExactly(false, true, false);
        assertThat(log.toString(UTF_8)).doesNotContain("stays in use");
    }

    @Test
    void aKeyOfAnotherCertificateStopsTheStart(@TempDir Path data) throws IOException {
        Files.copy(renewed.key(), live.key(), StandardCopyOption.REPLACE_EXISTING);
        Config config = Config.load(live.config(), name -> null);
        assertThatThrownBy(() -> TestServer.start(data, ServerOptions.Mode.PRODUCTION, config))
                .isInstanceOf(SetupException.class)
                .hasMessageContaining("does not belong");
    }

    private void renew() throws IOException {
        Files.copy(renewed.certificate(), live.certificate(), StandardCopyOption.REPLACE_EXISTING);
        Files.copy(renewed.key(), live.key(), StandardCopyOption.REPLACE_EXISTING);
    }

    private CertificateWatch watch() {
        Clock clock = new Clock() {
            @Override
            public long wallMillis() {
                return SYSTEM.wallMillis() + ahead.toMillis();
            }

            @Override
            public long monotonicMillis() {
                return 0;
            }
        };
        return new CertificateWatch(
                new Config.Tls(live.certificate(), live.key()),
                vertx,
                clock,
                pair -> served.add(pair.getCertValue().toString()));
    }

    private HttpClient trusting(TlsFiles files) throws Exception {
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(
                null,
                TrustedCertificates.read(files.certificate())
                        .options()
                        .getTrustManagerFactory(vertx)
                        .getTrustManagers(),
                null);
        return HttpClient.newBuilder().sslContext(context).build();
    }

    private static int health(HttpClient client, TestServer server) throws IOException, InterruptedException {
        return client.send(
                        HttpRequest.newBuilder(URI.create(server.url() + "/health"))
                                .build(),
                        HttpResponse.BodyHandlers.discarding())
                .statusCode();
    }
}
