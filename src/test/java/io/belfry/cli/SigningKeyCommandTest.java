package io.belfry.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.belfry.model.Json;
import io.belfry.testing.TestServer;
import io.belfry.testing.TlsFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Over TLS, with a certificate that Java does not trust by itself. */
class SigningKeyCommandTest {
    @TempDir
    Path home;

    @Test
    void itRotatesAndRevokesOnceItTrustsTheServer() throws Exception {
        TlsFiles tls = TlsFiles.writeTo(home);
        try (TestServer server = TestServer.configured(home, Files.readString(tls.config()))) {
            assertThat(run(server, 1, "list")).contains("--ca-bundle").hasLineCount(1);
            assertThat(run(server, 1, "list", "--ca-bundle", "missing.pem"))
                    .contains("missing.pem is not a file")
                    .hasLineCount(1);

            JsonNode keys = Json.parse(run(server, 0, "rotate", "--ca-bundle", "certificate.pem", "--json"))
                    .path("keys");
            String retired = keys.get(0).path("id").asText();

            assertThat(run(server, 0, "revoke", retired, "--ca-bundle", "certificate.pem"))
                    .contains(keys.get(1).path("id").asText() + "  current")
                    .doesNotContain(retired);
        }
    }

    private String run(TestServer server, int exitCode, String... words) throws IOException, InterruptedException {
        List<String> arguments = new ArrayList<>(List.of("signing-key"));
        arguments.addAll(List.of(words));
        Map<String, String> environment = Map.of(
                "HOME",
                home.toString(),
                "AWS_ENDPOINT_URL",
                server.url(),
                "AWS_ACCESS_KEY_ID",
                TestServer.KEY_ID,
                "AWS_SECRET_ACCESS_KEY",
                TestServer.SECRET);
        try (BelfryProcess command = new BelfryProcess(Main.class, home, environment, arguments)) {
            assertThat(command.exitCode()).as("%s", command.output()).isEqualTo(exitCode);
            return command.output();
        }
    }
}
