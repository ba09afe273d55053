package io.belfry.trial;

import static java.util.Objects.requireNonNull;

import io.belfry.api.admin.GetRedrive;
import io.belfry.api.admin.StartRedrive;
import io.belfry.benchmark.Rig;
import io.belfry.broker.redrive.Order;
import io.belfry.broker.resend.ResendProgress;
import io.belfry.common.wire.Params;
import io.belfry.common.wire.Result;
import io.vertx.core.http.HttpServerRequest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** The soak's use of topics: filters, FIFO, a KMS key, an archive, and endpoints that fail and recover. */
final class TopicTraffic {
    private static final int SPELL_SECONDS = 20;
    private static final String RETRIES = """
            {"healthyRetryPolicy": {"numRetries": 2, "minDelayTarget": 1, "maxDelayTarget": 3}}""";
    private final Crowd crowd;
    private final Calls calls;
    private final Endpoints endpoints;

    TopicTraffic(Crowd crowd, Endpoints endpoints) {
        this.crowd = crowd;
        this.calls = crowd.calls;
        this.endpoints = endpoints;
    }

    void start() {
        filtered();
        fifo();
        encrypted();
        archived();
        failing();
    }

    private void filtered() {
        calls.createTopic("orders", Map.of());
        Flow all = queue("orders", "orders-all", Calls.RAW);
        List<Flow> parts = IntStream.range(0, 3)
                .mapToObj(part -> queue(
                        "orders",
                        "orders-" + part,
                        Map.of("RawMessageDelivery", "" + (part > 0), "FilterPolicy", "{\"part\":[\"" + part + "\"]}")))
                .toList();
        crowd.sendEvery(
                120,
                number -> publish(
                        "orders",
                        number,
                        List.of(all, parts.get(number % 3)),
                        out -> Calls.writeAttributes(
                                out,
                                number % 11 == 0
                                        ? Map.of("part", "" + number % 3, "Belfry.DelaySeconds", "4")
                                        : Map.of("part", "" + number % 3))));
    }

    private void fifo() {
        calls.createTopic("events.fifo", Map.of("FifoTopic", "true"));
        Flow flow = queue("events.fifo", "events.fifo", Calls.RAW);
        crowd.sendEvery(
                300, number -> publish("events.fifo", number, List.of(flow), out -> QueueTraffic.inGroup(out, number)));
    }

    private void encrypted() {
        Params key = calls.rig().run(() -> calls.rig().kms("CreateKey", out -> out.text("Description", "soak")));
        calls.createTopic(
                "secrets",
                Map.of(
                        "KmsMasterKeyId",
                        requireNonNull(requireNonNull(key.struct("KeyMetadata")).text("Arn"))));
        Flow flow = queue("secrets", "secrets", Calls.RAW);
        crowd.sendEvery(300, number -> publish("secrets", number, List.of(flow), out -> {}));
    }

    /** An archive holds a day at least, so this topic is the quietest. */
    private void archived() {
        calls.createTopic("history", Map.of("Belfry.ArchivePolicy", "{\"MessageRetentionPeriod\":1}"));
        Flow flow = crowd.flow("history");
        calls.createQueue("history", Map.of());
        String subscription = calls.subscribeQueue("history", "history", Calls.RAW);
        crowd.consume("history", flow, message -> true);
        crowd.sendEvery(2000, number -> publish("history", number, List.of(flow), out -> {}));
        crowd.sendEvery(
                30_000, round -> redrive(subscription, Order.Source.ARCHIVE, System.currentTimeMillis() - 20_000));
    }

    private void failing() {
        calls.createTopic("hooks", Map.of());
        calls.createQueue("hooks-dead", Map.of());
        Map<String, String> deadLetters =
                Map.of("RedrivePolicy", "{\"deadLetterTargetArn\":\"" + Rig.arn("sqs", "hooks-dead") + "\"}");
        List<Flow> flows = List.of(
                hook("healthy", -1, Map.of(), request -> {}),
                hook(
                        "fails",
                        0,
                        deadLetters,
                        request -> request.response().setStatusCode(500).end("no")),
                hook("hangs", 1, Map.of(), request -> {}),
                hook("resets", 2, Map.of("Belfry.CircuitBreaker", "true"), Endpoints::reset),
                hook(
                        "rejects",
                        0,
                        Calls.RAW,
                        request -> request.response().setStatusCode(404).end()),
                hook(
                        "stalls",
                        1,
                        Map.of("Belfry.RetrySeconds", "3600"),
                        request -> request.response()
                                .setStatusCode(503)
                                .setChunked(true)
                                .write("half")));
        crowd.sendEvery(400, number -> publish("hooks", number, flows, out -> {}));
    }

    /** An endpoint that is down for one spell in three. What is given up meanwhile is redriven. */
    private Flow hook(String name, int spell, Map<String, String> attributes, Consumer<HttpServerRequest> fault) {
        Flow flow = crowd.flow(name);
        Map<String, String> all = new HashMap<>(attributes);
        all.put("DeliveryPolicy", RETRIES);
        String subscription = endpoints.subscribe("hooks", name, all, (request, body) -> {
            if (crowd.isSending() && System.currentTimeMillis() / 1000 / SPELL_SECONDS % 3 == spell) {
                fault.accept(request);
            } else {
                flow.take(Crowd.opened(body.toString()), null);
                request.response().end();
            }
        });
        crowd.every(
                25_000,
                round -> redrive(
                        subscription,
                        attributes.containsKey("RedrivePolicy") ? Order.Source.DEAD_LETTER_QUEUE : Order.Source.KEPT,
                        0));
        return flow;
    }

    private void redrive(String subscription, Order.Source source, long sinceMillis) {
        Rig rig = calls.rig();
        rig.admin(
                StartRedrive.OPERATION, new StartRedrive.Request(subscription, source, sinceMillis, null, null, false));
        while (rig.admin(GetRedrive.OPERATION, new GetRedrive.Request(subscription))
                        .state()
                == ResendProgress.State.RUNNING) {
            Calls.pause(1000);
        }
    }

    private Flow queue(String topic, String queue, Map<String, String> attributes) {
        Flow flow = crowd.flow(queue);
        calls.createQueue(queue, Map.of());
        calls.subscribeQueue(topic, queue, attributes);
        crowd.consume(queue, flow, message -> true);
        return flow;
    }

    private void publish(String topic, int number, List<Flow> flows, Result more) {
        Flow.send(
                List.of(number),
                flows,
                () -> calls.sns("Publish", topic, out -> {
                    out.text("Message", Flow.body(number));
                    more.writeTo(out);
                }));
    }
}
