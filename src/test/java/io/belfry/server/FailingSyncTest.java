package io.belfry.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.belfry.cli.BelfryProcess;
import io.belfry.storage.PrivateFiles;
import io.belfry.testing.Clients;
import io.belfry.testing.PlainHttp;
import io.belfry.testing.TestServer;
import io.belfry.testing.Tools;
import io.belfry.trial.Traffic;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.services.sqs.model.SqsException;

/** The real process on a disk whose syncs fail with EIO for a while. */
class FailingSyncTest {
    @TempDir
    Path home;

    @Test
    void nothingIsAcknowledgedWithoutItsSyncAndTheServerRecoversByItself() throws Exception {
        Path shim = home.resolve("failing-sync.so");
        Tools.require(
                "gcc on Linux", "gcc", "-shared", "-fPIC", "-o", shim.toString(), "src/test/resources/failing-sync.c");
        Path failing = home.resolve("failing");
        Map<String, String> environment = new HashMap<>(TestServer.ENVIRONMENT);
        environment.putAll(Map.of("LD_PRELOAD", shim.toString(), "FAILING_SYNC", failing.toString()));

        try (Traffic traffic = new Traffic()) {
            try (BelfryProcess server = BelfryProcess.serve(home, environment);
                    Clients aws = server.connect()) {
                traffic.createResources(aws);
                String queue = aws.createQueue("probe", Map.of());
                try (var unused = traffic.sendAndConsume(aws)) {
                    traffic.awaitMore(50);
                    // The journal's sync fails, and then one file after another of those that a reload writes.
                    PrivateFiles.write(failing, "/journal");
                    assertThatThrownBy(() -> aws.sqs()
                                    .sendMessage(call -> call.queueUrl(queue).messageBody("x")))
                            .isInstanceOfSatisfying(
                                    SqsException.class,
                                    refusal -> assertThat(refusal.statusCode()).isEqualTo(503));
                    for (String file : List.of(".sst", "/MANIFEST", ".log")) {
                        PrivateFiles.write(failing, "/journal\n" + file);
                        await().atMost(Duration.ofSeconds(60))
                                .until(() -> server.output()
                                        .lines()
                                        .anyMatch(line -> line.contains("Input/output error") && line.contains(file)));
                    }
                    assertThat(PlainHttp.get(server.url() + "/ready").status()).isEqualTo(503);
                    assertThat(PlainHttp.get(server.url() + "/health").status()).isEqualTo(200);

                    Files.delete(failing);
                    traffic.awaitMore(100);
                    server.kill();
                }
            }
            try (TestServer server = TestServer.start(BelfryProcess.dataIn(home))) {
                traffic.audit(server.clients(), traffic.acknowledged());
            }
        }
    }
}
