package io.belfry.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.belfry.cli.BelfryProcess;
import io.belfry.testing.Clients;
import io.belfry.testing.PlainHttp;
import io.belfry.testing.TestServer;
import io.belfry.testing.Tools;
import io.belfry.trial.Traffic;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.services.sqs.model.SqsException;

/** The real process on a small file system of its own, which nothing else sees and which ends with it. */
class FullDiskTest {
    /** Raise it with -DfullDisks=20 for a longer search. */
    private static final int TIMES = Integer.getInteger("fullDisks", 1);

    private static final int MIB = 1 << 20;

    @TempDir
    Path home;

    @Test
    void aFullDiskRefusesWhatItCannotKeepAndRecoversWithoutARestart() throws Exception {
        Path data = Files.createDirectory(BelfryProcess.dataIn(home));
        List<String> mounting = List.of(
                "unshare",
                "--map-root-user",
                "--mount",
                "sh",
                "-c",
                "mount -t tmpfs -o size=" + (96 + 32 * TIMES) + "m tmpfs \"$0\" && exec \"$@\"",
                data.toString());
        Tools.require(
                "unshare, and user namespaces",
                Stream.concat(mounting.stream(), Stream.of("true")).toArray(String[]::new));
        Files.writeString(home.resolve("belfry.yaml"), "shards: 2");
        Map<String, String> environment = new HashMap<>(TestServer.ENVIRONMENT);
        environment.put("PATH", System.getenv("PATH"));

        try (Traffic traffic = new Traffic();
                BelfryProcess server =
                        BelfryProcess.serveUnder(mounting, home, environment, "--config", "belfry.yaml");
                Clients aws = server.connect()) {
            Path process = Path.of("/proc/" + server.pid());
            Path filler = Path.of(process + "/root" + data, "filler");
            traffic.createResources(aws);
            refusesOnlyNewMessagesNearTheEnd(aws, filler);

            try (var unused = traffic.sendAndConsume(aws)) {
                for (int time = 0; time < TIMES; time++) {
                    traffic.awaitMore(200);
                    int failures = failuresOf(server);
                    await().atMost(Duration.ofSeconds(60)).untilAsserted(() -> {
                        fill(filler, 0);
                        try {
                            writeMuch(aws);
                        } catch (SqsException refusal) {
                            assertThat(refusal.statusCode()).isEqualTo(503);
                        }
                        assertThat(failuresOf(server)).as(server.output()).isGreaterThanOrEqualTo(failures + 3);
                    });
                    Files.delete(filler);
                }
                traffic.awaitMore(200);
            }
            assertThat(traffic.refusals()).isPositive();
            await().until(() -> PlainHttp.get(server.url() + "/ready").status() == 200);
            traffic.audit(aws, traffic.acknowledged());
        }
    }

    private static void refusesOnlyNewMessagesNearTheEnd(Clients aws, Path filler) throws IOException {
        String queue = aws.createQueue("reserve", Map.of());
        aws.sqs().sendMessage(call -> call.queueUrl(queue).messageBody("before"));
        fill(filler, 8 * MIB);
        await().untilAsserted(() -> assertThatThrownBy(
                        () -> aws.sqs().sendMessage(call -> call.queueUrl(queue).messageBody("more")))
                .hasMessageContainingAll("MiB free", "Status Code: 503"));
        assertThat(aws.take(queue, 1).get(0).body()).isEqualTo("before");
        Files.delete(filler);
    }

    /** Changes of settings are not held back by the reserve. */
    private static void writeMuch(Clients aws) {
        Map<String, String> tags =
                IntStream.range(0, 50).boxed().collect(Collectors.toMap(i -> "k" + i, i -> "v".repeat(256)));
        for (int i = 0; i < 50; i++) {
            aws.sqs()
                    .tagQueue(call -> call.queueUrl("http://127.0.0.1/000000000000/reserve")
                            .tags(tags));
        }
    }

    private static int failuresOf(BelfryProcess server) throws IOException {
        return (int) server.output()
                .lines()
                .filter(line -> line.contains("will reload") && line.contains("No space left on device"))
                .count();
    }

    private static void fill(Path filler, int bytesLeft) throws IOException {
        try (FileChannel file = FileChannel.open(filler, StandardOpenOption.CREATE, StandardOpenOption.APPEND)) {
            while (true) {
                file.write(ByteBuffer.allocate(MIB));
            }
        } catch (IOException full) {
            assertThat(full).hasMessageContaining("No space left on device");
        }
        try (FileChannel file = FileChannel.open(filler, StandardOpenOption.WRITE)) {
            file.truncate(file.size() - bytesLeft);
        }
    }
}
