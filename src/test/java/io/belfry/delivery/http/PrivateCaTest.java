package io.belfry.delivery.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.belfry.api.http.connection.CertificateFiles;
import io.belfry.common.net.TrustedCertificates;
import io.belfry.config.Config;
import io.belfry.model.SetupException;
import io.belfry.testing.TestServer;
import io.belfry.testing.TlsFiles;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.PemKeyCertOptions;
import io.vertx.core.net.TrustOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.X509TrustManager;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PrivateCaTest {
    private final Vertx vertx = Vertx.vertx();

    @TempDir
    Path folder;

    @AfterEach
    void close() {
        vertx.close().await();
    }

    @Test
    void deliveriesTrustTheBundleAndNoStranger(@TempDir Path ours, @TempDir Path theirs) throws IOException {
        TlsFiles known = TlsFiles.writeTo(ours);
        List<String> reached = new CopyOnWriteArrayList<>();
        Files.writeString(
                folder.resolve("ca.pem"), "\ufeff" + Files.readString(known.certificate()) + "\r\n# ours\r\n");
        try (TestServer server = TestServer.configured(folder, "delivery: {ca-bundle: ca.pem}")) {
            String topic = server.clients().createTopic("orders", Map.of());
            server.clients().subscribe(topic, "https", endpoint(known, "known", reached), Map.of());
            server.clients()
                    .subscribe(topic, "https", endpoint(TlsFiles.writeTo(theirs), "stranger", reached), Map.of());

            await().until(() -> reached.containsAll(List.of("known: post", "stranger: no handshake")));
            assertThat(reached).doesNotContain("stranger: post");
        }
    }

    @Test
    void deliveriesStillTrustPublicAuthoritiesAndCommandsDoNot() throws Exception {
        Path bundle = TlsFiles.writeTo(folder).certificate();
        assertThat(issuers(TrustedCertificates.read(bundle).options())).isEqualTo(1);
        assertThat(issuers(TrustedCertificates.read(bundle).besideTheUsual().options()))
                .isGreaterThan(10);
    }

    @Test
    void aBundleWithoutACertificateStopsTheStart() throws IOException {
        TlsFiles.writeTo(folder);
        assertThatThrownBy(() -> TestServer.configured(folder, "delivery: {ca-bundle: key.pem}"))
                .isInstanceOf(SetupException.class)
                .hasMessageContainingAll("key.pem", "must hold certificates");
    }

    @Test
    void aBundleMayHaveAByteOrderMarkWindowsLinesAndAKey() throws Exception {
        TlsFiles files = TlsFiles.writeTo(folder);
        String certificate = Files.readString(files.certificate());
        Path bundle = Files.writeString(
                folder.resolve("bundle.pem"),
                ("\ufeff" + certificate + "# ours\n" + Files.readString(files.key())).replace("\n", "\r\n"));
        assertThat(issuers(TrustedCertificates.read(bundle).options())).isEqualTo(1);

        Files.writeString(bundle, certificate + certificate.substring(0, 200));
        assertThatThrownBy(() -> TrustedCertificates.read(bundle)).hasMessageContaining("certificate 2 of");
    }

    private int issuers(TrustOptions trust) throws Exception {
        return ((X509TrustManager) trust.getTrustManagerFactory(vertx).getTrustManagers()[0])
                .getAcceptedIssuers()
                .length;
    }

    private String endpoint(TlsFiles files, String name, List<String> reached) {
        PemKeyCertOptions pair = CertificateFiles.read(new Config.Tls(files.certificate(), files.key()))
                .options();
        return "https://127.0.0.1:"
                + vertx.createHttpServer(new HttpServerOptions().setSsl(true).setKeyCertOptions(pair))
                        .exceptionHandler(fault -> reached.add(name + ": no handshake"))
                        .requestHandler(request -> {
                            reached.add(name + ": post");
                            request.response().end();
                        })
                        .listen(0, "127.0.0.1")
                        .await()
                        .actualPort();
    }
}
