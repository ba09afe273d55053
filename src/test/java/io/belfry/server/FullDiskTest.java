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
import java.io.File;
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
import java.util.concurrent.atomic.AtomicLong;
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

    /** Raise it with -DvolumeMegabytes=2048 to try a larger backlog. */
    private static final int VOLUME_MEGABYTES = Integer.getInteger("volumeMegabytes", 256);

    private static final int MIB = 1 << 20;

    @TempDir
    Path home;

    @Test
    void aFullDiskRefusesWhatItCannotKeepAndRecoversWithoutARestart() throws Exception {
        try (Traffic traffic = new Traffic();
                BelfryProcess server = serveOnVolumeOf(96 + 32 * TIMES);
                Clients aws = server.connect()) {
            Path filler = volumeOf(server).resolve("filler");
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

    @Test
    void aPurgeGivesTheRoomBackEvenOnADiskThatIsFullToTheLastByte() throws Exception {
        try (BelfryProcess server = serveOnVolumeOf(VOLUME_MEGABYTES);
                Clients aws = server.connect()) {
            File volume = volumeOf(server).toFile();
            String queue = aws.createQueue("filled", Map.of());
            String large = "x".repeat(250_000);
            Runnable send =
                    () -> aws.sqs().sendMessage(call -> call.queueUrl(queue).messageBody(large));
            AtomicLong sent = new AtomicLong();
            assertThatThrownBy(() -> {
                        while (true) {
                            send.run();
                            sent.addAndGet(large.length());
                        }
                    })
                    .hasMessageContaining("Status Code: 503");
            await().until(() -> Stream.of(volume.listFiles(File::isDirectory))
                    .anyMatch(shard -> new File(shard, "spare").length() > 8 * MIB));
            fill(volume.toPath().resolve("filler"), 0);

            await().atMost(Duration.ofSeconds(30))
                    .ignoreExceptions()
                    .until(() -> aws.sqs().purgeQueue(call -> call.queueUrl(queue)) != null);

            await().atMost(Duration.ofSeconds(30))
                    .untilAsserted(() -> assertThat(volume.getUsableSpace())
                            .as(server.output())
                            .isGreaterThan(sent.get() * 9 / 10));
            await().ignoreExceptions().untilAsserted(send::run);
        }
    }

    private BelfryProcess serveOnVolumeOf(int megabytes) throws Exception {
        Path data = Files.createDirectory(BelfryProcess.dataIn(home));
        List<String> mounting = List.of(
                "unshare",
                "--map-root-user",
                "--mount",
                "sh",
                "-c",
                "mount -t tmpfs -o size=" + megabytes + "m tmpfs \"$0\" && exec \"$@\"",
                data.toString());
        Tools.require(
                "unshare, and user namespaces",
                Stream.concat(mounting.stream(), Stream.of("true")).toArray(String[]::new));
        Files.writeString(home.resolve("belfry.yaml"), "shards: 2");
        Map<String, String> environment = new HashMap<>(TestServer.ENVIRONMENT);
        environment.put("PATH", System.getenv("PATH"));

        return BelfryProcess.serveUnder(mounting, home, environment, "--config", "belfry.yaml");
    }

    /** As the server sees it. */
    private Path volumeOf(BelfryProcess server) {
        return Path.of("/proc/" + server.pid() + "/root" + BelfryProcess.dataIn(home));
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
