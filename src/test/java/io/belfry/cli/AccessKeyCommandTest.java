package io.belfry.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.belfry.model.Json;
import io.belfry.testing.AccessKeyClient;
import io.belfry.testing.TestServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AccessKeyCommandTest {
    @TempDir
    Path home;

    @Test
    void aScriptCanMakeUseListAndRevokeKeys() throws Exception {
        try (TestServer server = TestServer.start(home.resolve("data"))) {
            JsonNode made = Json.parse(key(server, 0, "create", "--json"));
            AccessKeyClient own = new AccessKeyClient(
                    server.url(),
                    made.path("accessKeyId").asText(),
                    made.path("secretAccessKey").asText());
            assertThat(own.query("sqs", "ListQueues").status()).isEqualTo(200);

            Files.writeString(
                    home.resolve("read only.json"), AccessKeyClient.policy(AccessKeyClient.allow("sqs:List*", "*")));
            assertThat(key(server, 0, "create", "--user", "alice", "--policy", "file://read only.json"))
                    .startsWith("[alice]\naws_access_key_id = AKIA");
            assertThat(key(server, 0, "list"))
                    .contains(own.id())
                    .containsPattern("user/alice +read_only +command")
                    .doesNotContain(own.secret());

            key(server, 0, "revoke", own.id());
            assertThat(own.query("sqs", "ListQueues").status()).isEqualTo(403);
            assertThat(key(server, 1, "policy", "alice", "missing.json")).contains("missing.json: there is no file");
        }
    }

    private String key(TestServer server, int exitCode, String... arguments) throws Exception {
        Map<String, String> environment = Map.of(
                "HOME",
                home.toString(),
                "AWS_ENDPOINT_URL",
                server.url(),
                "AWS_ACCESS_KEY_ID",
                TestServer.KEY_ID,
                "AWS_SECRET_ACCESS_KEY",
                TestServer.SECRET);
        try (BelfryProcess process = new BelfryProcess(
                Main.class,
                home,
                environment,
                Stream.concat(Stream.of("key"), Stream.of(arguments)).toList())) {
            assertThat(process.exitCode()).as(process.output()).isEqualTo(exitCode);
            return process.output();
        }
    }
}
