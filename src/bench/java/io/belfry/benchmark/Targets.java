package io.belfry.benchmark;

import io.belfry.common.wire.ListField;
import io.belfry.common.wire.Result;
import io.belfry.model.Invariant;
import io.belfry.model.Json;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.http.HttpServer;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Times 10,000 messages of 1 KiB to each kind of function and stream, from the first send to the last delivery. */
public final class Targets {
    private static final int MESSAGES = 10_000;
    private static final int BATCH = 10;
    private static final String TEXT = "x".repeat(1024);
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    /** The local function is the example's Python runtime, with a handler that does nothing. */
    private static final String CONFIG = """
                metrics: {token: bench}
                topics:
                  warmup: {subscriptions: [{function: endpoint-unsigned}]}
                  endpoint: {subscriptions: [{function: endpoint}]}
                  endpoint-unsigned: {subscriptions: [{function: endpoint-unsigned}]}
                  local: {subscriptions: [{function: local}]}
                  local-unsigned: {subscriptions: [{function: local-unsigned}]}
                  directory: {subscriptions: [{stream: directory}]}
                  gzip: {subscriptions: [{stream: gzip}]}
                  s3: {subscriptions: [{stream: s3}]}
                  forward: {subscriptions: [{stream: forward}]}
                queues:
                  endpoint-fed: {dead-letter-queue: dead}
                  local-fed: {dead-letter-queue: dead}
                  dead: {}
                functions:
                  endpoint: {endpoint: '%1$s', queue: endpoint-fed}
                  endpoint-unsigned: {endpoint: '%1$s', sign-events: false}
                  local: {command: &python [python3, '%2$s', operator.is_], queue: local-fed, trusted: true}
                  local-unsigned: {command: *python, sign-events: false, trusted: true}
                streams:
                  directory: {directory: plain, buffer-seconds: 1}
                  gzip: {directory: packed, gzip: true, buffer-seconds: 1}
                  s3: {s3: {endpoint: '%1$s', bucket: b, credentials: &key {access-key-id: k, secret-access-key: s}}, buffer-seconds: 1}
                  forward: {firehose: {endpoint: '%1$s', credentials: *key}}
                """;

    private Targets() {}

    public static void main(String[] arguments) throws IOException {
        Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
        String url = "http://127.0.0.1:" + standIn(vertx).actualPort();
        try (Rig rig = new Rig(
                "",
                false,
                CONFIG.formatted(url, Path.of("examples/orders/runtime.py").toAbsolutePath()))) {
            for (String topic : List.of(
                    "warmup",
                    "directory",
                    "gzip",
                    "s3",
                    "forward",
                    "endpoint",
                    "endpoint-unsigned",
                    "local",
                    "local-unsigned")) {
                row(
                        rig,
                        topic,
                        "belfry_subscription_delivered_total",
                        () -> rig.sns(
                                "PublishBatch",
                                topic,
                                batch(ListField.nested("PublishBatchRequestEntries"), "Message")));
            }
            for (String queue : List.of("endpoint-fed", "local-fed")) {
                row(
                        rig,
                        queue,
                        "belfry_queue_deleted_total",
                        () -> rig.sqs("SendMessageBatch", queue, batch(ListField.nested("Entries"), "MessageBody")));
            }
            System.out.println("peak resident MB: " + rig.peakResidentMegabytes());
        } finally {
            vertx.close().await();
        }
    }

    /** Takes whatever it is sent, as Lambda, S3 and Firehose would say so. */
    private static HttpServer standIn(Vertx vertx) {
        return vertx.createHttpServer()
                .requestHandler(request -> request.body().onSuccess(body -> {
                    int records = request.headers().contains("X-Amz-Target")
                            ? Json.parse(body.toString()).path("Records").size()
                            : 0;
                    request.response()
                            .setStatusCode("Event".equals(request.getHeader("X-Amz-Invocation-Type")) ? 202 : 200)
                            .end(
                                    records == 0
                                            ? ""
                                            : "{\"RequestResponses\":"
                                                    + Collections.nCopies(records, "{\"RecordId\":\"r\"}") + "}");
                }))
                .listen(0, "127.0.0.1")
                .await();
    }

    private static Result batch(ListField entries, String member) {
        return out -> out.structs(entries, IntStream.range(0, BATCH).boxed().toList(), (entry, index) -> {
            entry.text("Id", index.toString());
            entry.text(member, TEXT);
        });
    }

    private static void row(Rig rig, String name, String counter, Supplier<Future<?>> sendBatch) {
        Pattern done = Pattern.compile("(?m)^" + counter + "\\{.*:" + name + "\".*} " + MESSAGES + "$");
        HttpRequest metrics = HttpRequest.newBuilder(URI.create(rig.url()).resolve("/metrics"))
                .header("Authorization", "Bearer bench")
                .build();
        double cpuBefore = rig.cpuSeconds();
        long began = System.nanoTime();
        rig.rate(MESSAGES / BATCH, 16, i -> sendBatch.get());
        while (!done.matcher(HTTP.sendAsync(metrics, HttpResponse.BodyHandlers.ofString())
                        .join()
                        .body())
                .find()) {
            Invariant.check(Rig.secondsSince(began) < 60, name + " did not get every message");
            rig.run(() -> rig.vertx.timer(50));
        }
        double seconds = Rig.secondsSince(began);
        System.out.printf(
                "%-18s %5.1f s %,7.0f/s %6.0f us of server CPU%n",
                name, seconds, MESSAGES / seconds, (rig.cpuSeconds() - cpuBefore) * 1e6 / MESSAGES);
    }
}
