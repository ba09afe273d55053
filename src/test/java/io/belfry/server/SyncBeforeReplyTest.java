package io.belfry.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.belfry.cli.BelfryProcess;
import io.belfry.testing.Clients;
import io.belfry.testing.TestServer;
import io.belfry.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Reads the real process's system calls. Each sync is held up on its way in, so an answer that did not wait for it would
 * overtake it.
 */
class SyncBeforeReplyTest {
    private static final int ROUNDS = 5;
    private static final List<String> CHANGES = List.of(
            "CreateTopic",
            "CreateQueue",
            "Subscribe",
            "Publish",
            "SendMessage",
            "SendMessageBatch",
            "ReceiveMessage",
            "DeleteMessage",
            "DeleteQueue",
            "DeleteTopic");
    private static final List<String> STEPS = List.of("request", "write", "sync begins", "sync ends", "answer");

    @TempDir
    Path home;

    @Test
    void everyChangeIsWrittenAndSyncedBeforeItsAnswerLeaves() throws Exception {
        Path trace = home.resolve("trace");
        List<String> strace = List.of(
                "strace",
                "--daemonize",
                "--follow-forks",
                "--seccomp-bpf",
                "--decode-fds=path",
                "--trace=read,write,writev,pwrite64,fdatasync",
                "--inject=fdatasync:delay_enter=20ms",
                "--output=" + trace);
        Tools.require(
                "strace, and the right to trace",
                Stream.concat(strace.stream(), Stream.of("true")).toArray(String[]::new));
        Map<String, String> environment = new HashMap<>(TestServer.ENVIRONMENT);
        environment.put("PATH", System.getenv("PATH"));

        try (BelfryProcess server = BelfryProcess.serveUnder(strace, home, environment);
                Clients aws = server.connect()) {
            for (int round = 0; round < ROUNDS; round++) {
                makeEachChange(aws, "r" + round);
            }
            List<List<String>> calls = await().atMost(Duration.ofSeconds(60))
                    .until(() -> callsIn(trace), all -> all.size() == ROUNDS * CHANGES.size());
            for (int i = 0; i < calls.size(); i++) {
                assertThat(calls.get(i)).as(CHANGES.get(i % CHANGES.size())).containsSubsequence(STEPS);
            }
        }
    }

    /** One at a time, in the order of {@link #CHANGES}. */
    private static void makeEachChange(Clients aws, String name) {
        String topic = aws.createTopic(name, Map.of());
        String queue = aws.createQueueFor(topic, name);
        aws.subscribe(topic, "sqs", topic.replace(":sns:", ":sqs:"), Map.of("RawMessageDelivery", "true"));
        aws.sns().publish(call -> call.topicArn(topic).message("published"));
        aws.sqs().sendMessage(call -> call.queueUrl(queue).messageBody("sent"));
        aws.sqs()
                .sendMessageBatch(call ->
                        call.queueUrl(queue).entries(entry -> entry.id("a").messageBody("batched")));
        aws.take(queue, 1);
        aws.sqs().deleteQueue(call -> call.queueUrl(queue));
        aws.sns().deleteTopic(call -> call.topicArn(topic));
    }

    /** What happened to the journal from each request to its answer. A line starts with its thread, and a call may take two. */
    private static List<List<String>> callsIn(Path trace) throws IOException {
        List<List<String>> calls = new ArrayList<>();
        List<String> steps = new ArrayList<>();
        Set<String> syncing = new HashSet<>();
        for (String line : Files.readAllLines(trace, ISO_8859_1)) {
            String thread = line.substring(0, Math.max(0, line.indexOf(' ')));
            if (line.contains("\"POST / HTTP/1.1")) {
                steps = new ArrayList<>(List.of("request"));
            } else if (line.contains("\"HTTP/1.1 200")) {
                steps.add("answer");
                calls.add(List.copyOf(steps));
            } else if (line.matches(".* pwrite64\\([0-9]+<.*/journal>.*")) {
                steps.add("write");
            } else if (line.matches(".* fdatasync\\([0-9]+<.*/journal>.*")) {
                steps.add("sync begins");
                syncing.add(thread);
            }
            if (line.matches(".*fdatasync.*= 0.*") && syncing.remove(thread)) {
                steps.add("sync ends");
            }
        }
        return calls;
    }
}
