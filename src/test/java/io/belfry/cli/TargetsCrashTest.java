package io.belfry.cli;

import static io.belfry.testing.Configured.soon;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.delivery.lambda.Handlers;
import io.belfry.testing.Clients;
import io.belfry.testing.Configured;
import io.belfry.testing.TestServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TargetsCrashTest {
    @TempDir
    Path home;

    @Test
    void aKillLeavesNoProcessBehindAndLosesNoDelivery() throws Exception {
        String yaml = """
                topics: {t: {subscriptions: [{function: f}, {stream: s}]}}
                functions: {f: {command: %s, environment: {OWN: given}, trusted: true}}
                streams: {s: {directory: out, buffer-seconds: 900}}
                """;
        Map<String, String> environment = new HashMap<>(TestServer.ENVIRONMENT);
        environment.putAll(
                Map.of("PATH", System.getenv("PATH"), "AWS_SECRET_ACCESS_KEY", "hunter2", "HOME", home.toString()));
        Files.writeString(home.resolve("belfry.yaml"), yaml.formatted("""
                [sh, -c, 'trap "" TERM; env > environment; sleep 600 & touch started; wait']""".strip()));
        String id;
        try (BelfryProcess server = BelfryProcess.serve(home, environment, "--config", "belfry.yaml");
                Clients aws = server.connect()) {
            id = Configured.publish(aws, "t", "m");
            soon().until(() -> Files.exists(home.resolve("started")));
            List<ProcessHandle> family =
                    ProcessHandle.of(server.pid()).orElseThrow().descendants().toList();
            assertThat(family).hasSizeGreaterThan(2);
            server.kill();
            // One that has ended and waits to be reaped has no command.
            soon().until(() -> family.stream()
                    .noneMatch(process ->
                            process.isAlive() && process.info().command().isPresent()));
        }
        assertThat(home.resolve("environment"))
                .content()
                .contains("OWN=given", "AWS_REGION=us-east-1")
                .doesNotContain("BELFRY_", "hunter2", "HOME=");
        assertThat(home.resolve("out")).doesNotExist();

        Files.writeString(home.resolve("belfry.yaml"), yaml.formatted(Handlers.command("topic")));
        try (BelfryProcess server = BelfryProcess.serve(home, environment, "--config", "belfry.yaml")) {
            server.url();
            assertThat(soon().until(() -> Handlers.notes(home), notes -> !notes.isEmpty()))
                    .singleElement()
                    .asString()
                    .contains(id);
            assertThat(server.terminate()).isZero();
        }
        try (Stream<Path> files = Files.walk(home.resolve("out"))) {
            assertThat(files.filter(Files::isRegularFile))
                    .singleElement()
                    .satisfies(file -> assertThat(file).content().contains(id));
        }
    }
}
