package io.belfry.delivery.firehose;

import static io.belfry.testing.Configured.TOPIC;
import static io.belfry.testing.Configured.count;
import static io.belfry.testing.Configured.publish;
import static io.belfry.testing.Configured.soon;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.common.meter.SubscriptionCount;
import io.belfry.model.Json;
import io.belfry.testing.Configured;
import io.belfry.testing.StandIn;
import io.belfry.testing.StandIn.Response;
import io.belfry.testing.TestServer;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.services.sns.model.PublishBatchRequestEntry;

class StreamTest {
    @TempDir
    Path folder;

    @Test
    void aBufferFillsFarBeyondTheAttemptsUnderWayAndAStopWritesTheRest() throws IOException {
        List<String> texts =
                IntStream.range(0, 3000).mapToObj(i -> "%0511d".formatted(i)).toList();
        try (TestServer server = Configured.start(folder, """
                topics: {t: {subscriptions: [{stream: audit, raw: true}]}}
                streams: {audit: {directory: out, prefix: events/, gzip: true, buffer-megabytes: 1, buffer-seconds: 900}}
                """)) {
            for (int from = 0; from < texts.size(); from += 10) {
                var entries = IntStream.range(from, from + 10)
                        .mapToObj(i -> PublishBatchRequestEntry.builder()
                                .id("e" + i)
                                .message(texts.get(i))
                                .build())
                        .toList();
                server.clients()
                        .sns()
                        .publishBatch(call -> call.topicArn(TOPIC + "t").publishBatchRequestEntries(entries));
            }
            soon().until(() -> count(server, "t", SubscriptionCount.DELIVERED) == 2048);
            assertThat(count(server, "t", SubscriptionCount.WAITING)).isEqualTo(952);
            assertThat(folder.relativize(files().get(0)).toString())
                    .matches(
                            "out/events/(\\d{4})/(\\d\\d)/(\\d\\d)/(\\d\\d)/audit-1-\\1-\\2-\\3-\\4-\\d\\d-\\d\\d-[0-9a-f-]{36}\\.gz");
        }
        List<String> lines = new ArrayList<>();
        for (Path file : files()) {
            try (InputStream gzip = new GZIPInputStream(Files.newInputStream(file))) {
                lines.addAll(new String(gzip.readAllBytes(), UTF_8).lines().toList());
            }
        }
        assertThat(files()).hasSize(2);
        assertThat(lines.stream().sorted().toList()).isEqualTo(texts);
    }

    @Test
    void aRecordWaitsUntilItsDirectoryCanBeWritten() throws IOException {
        Files.writeString(folder.resolve("out"), "in the way");
        try (TestServer server = Configured.start(
                folder,
                "topics: {t: {subscriptions: [{stream: s}]}}\nstreams: {s: {directory: out, buffer-seconds: 0}}")) {
            publish(server.clients(), "t", "two\nlines");
            soon().until(() -> count(server, "t", SubscriptionCount.FAILED) > 0);
            assertThat(count(server, "t", SubscriptionCount.DELIVERED)).isZero();
            Files.delete(folder.resolve("out"));
            soon().until(() -> count(server, "t", SubscriptionCount.DELIVERED) == 1);
        }
        assertThat(Files.readAllLines(files().get(0)))
                .singleElement()
                .satisfies(line -> assertThat(Json.parse(line).fieldNames())
                        .toIterable()
                        .containsExactly("Type", "MessageId", "TopicArn", "Message", "Timestamp", "UnsubscribeURL"));
    }

    @Test
    void forwardingRepeatsOnlyTheRecordsThatFirehoseFailed() throws IOException {
        List<String> taken = new CopyOnWriteArrayList<>();
        Set<String> failedOnce = ConcurrentHashMap.newKeySet();
        try (StandIn firehose = new StandIn(request -> {
                    if (!request.json().path("DeliveryStreamName").asText().equals("real")) {
                        return new Response(
                                400, "{\"__type\":\"ResourceNotFoundException\",\"message\":\"no such stream\"}");
                    }
                    List<String> answers = new ArrayList<>();
                    for (String data : request.json().findValuesAsText("Data")) {
                        String text = new String(Base64.getDecoder().decode(data), UTF_8);
                        boolean fails = text.startsWith("flaky") && failedOnce.add(text);
                        answers.add(fails ? "{\"ErrorCode\":\"InternalFailure\"}" : "{\"RecordId\":\"r\"}");
                        taken.addAll(fails ? List.of() : List.of(text));
                    }
                    return new Response(200, "{\"RequestResponses\":" + answers + "}");
                });
                TestServer server = Configured.start(folder, """
                topics:
                  t: {attributes: {MaximumMessageSize: 1048576}, subscriptions: [{stream: s, raw: true}]}
                  lost: {subscriptions: [{stream: gone}]}
                streams:
                  s: {firehose: {endpoint: '%1$s', name: real}, buffer-seconds: 1}
                  gone: {firehose: {endpoint: '%1$s'}}
                """.formatted(firehose.url()))) {
            List.of("a", "flaky", "b", "x".repeat(1_024_000))
                    .forEach(message -> publish(server.clients(), "t", message));
            publish(server.clients(), "lost", "m");
            soon().until(() -> count(server, "t", SubscriptionCount.DELIVERED) == 3);
            assertThat(taken).containsExactlyInAnyOrder("a\n", "b\n", "flaky\n");
            assertThat(firehose.requests.get(0).headers().getFirst("X-Amz-Target"))
                    .isEqualTo("Firehose_20150804.PutRecordBatch");
            assertThat(Configured.awaitKept(server, "t", 1).get(0)).contains("at most 1024000");
            assertThat(Configured.awaitKept(server, "lost", 1).get(0))
                    .contains("ResourceNotFoundException: no such stream");
        }
    }

    private List<Path> files() throws IOException {
        try (Stream<Path> all = Files.walk(folder.resolve("out"))) {
            return all.filter(Files::isRegularFile).toList();
        }
    }
}
