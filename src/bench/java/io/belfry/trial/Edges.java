package io.belfry.trial;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.benchmark.Rig;
import io.belfry.common.wire.ClientCodec;
import io.belfry.common.wire.ListField;
import io.belfry.common.wire.MapField;
import io.belfry.common.wire.Result;
import io.belfry.common.wire.Service;
import io.vertx.core.buffer.Buffer;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Each stated limit on one request: what is just within it is taken, and one more is refused at once. */
final class Edges {
    private static final int MIB = 1 << 20;
    private static final double QUICK_SECONDS = 2;
    private final Calls calls;
    private final Lines lines;
    private final Findings findings;

    Edges(Calls calls, Lines lines, Findings findings) {
        this.calls = calls;
        this.lines = lines;
        this.findings = findings;
    }

    void run() {
        calls.createQueue("edge", Map.of());
        calls.createTopic("edge", Map.of());
        calls.createTopic("wide", Map.of("MaximumMessageSize", "" + MIB));
        wire();
        queues();
        topics();
        documents();
    }

    private void wire() {
        edge(
                "request line",
                16 << 10,
                414,
                n -> Buffer.buffer(padded("GET /health?% HTTP/1.1", n) + "\r\nHost: localhost\r\n\r\n"));
        edge(
                "headers",
                16 << 10,
                431,
                n -> Buffer.buffer("GET /health HTTP/1.1\r\nHost: localhost\r\n"
                        + padded("a: %", n - "Host: localhost".length()) + "\r\n\r\n"));
        edge("body", 5 * MIB, 413, n -> json(padded("{\"a\":\"%\"}", n)));
        edge("chunked body", 5 * MIB, 413, n -> {
            String[] parts = json(padded("{\"a\":\"%\"}", n)).toString().split("content-length: \\d+\r\n\r\n", 2);
            return Buffer.buffer(parts[0] + "transfer-encoding: chunked\r\n\r\n" + Integer.toHexString(n) + "\r\n"
                    + parts[1] + "\r\n0\r\n\r\n");
        });
        edge("JSON nesting", 100, 400, n -> json("{\"a\":".repeat(n) + "1" + "}".repeat(n)));
        edge("JSON parameters", 20_000, 400, n -> json("{\"a\":[" + "0,".repeat(n - 2) + "0]}"));
        edge("form parameters", 20_000, 400, n -> form(joined(n - 1, "&", i -> "a" + i + "=")));
        edge("a form name's bytes", 512, 400, n -> form("a".repeat(n) + "=1"));
        edge("a form name's parts", 16, 400, n -> form(joined(n, ".", i -> "a") + "=1"));
    }

    private void queues() {
        edge("SQS message", MIB, 400, n -> sqs("SendMessage", out -> out.text("MessageBody", "m".repeat(n))));
        edge(
                "SQS batch entries",
                10,
                400,
                n -> sqs("SendMessageBatch", batch(Calls.ENTRIES, "MessageBody", n, i -> "m")));
        edge(
                "SQS batch bytes",
                MIB,
                400,
                n -> sqs("SendMessageBatch", batch(Calls.ENTRIES, "MessageBody", 2, i -> "m".repeat((n + i) / 2))));
        edge(
                "SQS attributes",
                10,
                400,
                n -> sqs("SendMessage", out -> {
                    out.text("MessageBody", "m");
                    Calls.writeAttributes(out, pairs(n));
                }));
        edge(
                "delay",
                900,
                400,
                n -> sqs("SendMessage", out -> {
                    out.text("MessageBody", "m");
                    out.number("DelaySeconds", n);
                }));
        edge("visibility", 43_200, 400, n -> sqs("ReceiveMessage", out -> out.number("VisibilityTimeout", n)));
        edge("messages in a receive", 10, 400, n -> sqs("ReceiveMessage", out -> out.number("MaxNumberOfMessages", n)));
        edge("queue name", 80, 400, n -> sqs("CreateQueue", out -> out.text("QueueName", "q".repeat(n))));
        edge(
                "queue tags",
                50,
                400,
                n -> sqs("TagQueue", out -> out.textMap(MapField.flat("Tags", "Tag", "Key", "Value"), pairs(n))));
    }

    private void topics() {
        ListField entries = ListField.nested("PublishBatchRequestEntries");
        edge("SNS message", 256 << 10, 400, n -> sns("Publish", "edge", out -> out.text("Message", "m".repeat(n))));
        edge("SNS message, raised", MIB, 400, n -> sns("Publish", "wide", out -> out.text("Message", "&".repeat(n))));
        edge("SNS batch entries", 10, 400, n -> sns("PublishBatch", "edge", batch(entries, "Message", n, i -> "m")));
        edge(
                "SNS batch bytes",
                256 << 10,
                400,
                n -> sns("PublishBatch", "edge", batch(entries, "Message", 2, i -> "m".repeat((n + i) / 2))));
        edge(
                "subject",
                100,
                400,
                n -> sns("Publish", "edge", out -> {
                    out.text("Message", "m");
                    out.text("Subject", "s".repeat(n));
                }));
        edge("topic name", 256, 400, n -> sns("CreateTopic", "edge", out -> out.text("Name", "t".repeat(n))));
    }

    private void documents() {
        String policy =
                "{\"Statement\":[{\"Sid\":\"%\",\"Effect\":\"Allow\",\"Principal\":\"*\",\"Action\":\"ACTION\",\"Resource\":\"*\"}]}";
        String subscription = calls.subscribeQueue("edge", "edge", Map.of());
        BiFunction<String, String, Buffer> set = (name, value) ->
                sns(name.equals("FilterPolicy") ? "SetSubscriptionAttributes" : "SetTopicAttributes", "edge", out -> {
                    out.text("SubscriptionArn", subscription);
                    out.text("AttributeName", name);
                    out.text("AttributeValue", value);
                });
        edge(
                "queue policy",
                8192,
                403,
                n -> sqs(
                        "SetQueueAttributes",
                        out -> out.textMap(
                                Rig.QUEUE_ATTRIBUTES,
                                Map.of("Policy", padded(policy.replace("ACTION", "sqs:SendMessage"), n)))));
        edge(
                "topic policy",
                30 << 10,
                400,
                n -> set.apply("Policy", padded(policy.replace("ACTION", "SNS:Publish"), n)));
        edge("filter bytes", 256 << 10, 400, n -> set.apply("FilterPolicy", padded("{\"a\":[\"%\"]}", n)));
        edge(
                "filter keys",
                5,
                400,
                n -> set.apply("FilterPolicy", "{" + joined(n, ",", i -> "\"k" + i + "\":[1]") + "}"));
        edge(
                "filter combinations",
                150,
                400,
                n -> set.apply("FilterPolicy", "{\"a\":[" + joined(n, ",", String::valueOf) + "]}"));
        edge(
                "retries",
                100,
                400,
                n -> set.apply(
                        "DeliveryPolicy",
                        "{\"http\":{\"defaultHealthyRetryPolicy\":{\"minDelayTarget\":1,\"maxDelayTarget\":1,\"numRetries\":"
                                + n + "}}}"));
    }

    private void edge(String name, int limit, int refusal, IntFunction<Buffer> request) {
        Line.Answer at = lines.await(request.apply(limit));
        Line.Answer past = lines.await(request.apply(limit + 1));
        System.out.printf(
                "%-24s %,9d: %d; one more: %d in %.0f ms%n",
                name, limit, at.status(), past.status(), past.seconds() * 1000);
        findings.check(at.status() == 200, name + " at its limit got " + at);
        findings.check(
                past.status() == refusal && past.seconds() < QUICK_SECONDS, name + " past its limit got " + past);
    }

    private Buffer json(String body) {
        return calls.onWire(Service.SQS, ClientCodec.JSON, "ListQueues", body.getBytes(UTF_8));
    }

    private Buffer form(String more) {
        return calls.onWire(
                Service.SNS, ClientCodec.QUERY, "ListTopics", ("Action=ListTopics&" + more).getBytes(UTF_8));
    }

    private Buffer sqs(String action, Result parameters) {
        return calls.sqsOnWire(action, "edge", parameters);
    }

    private Buffer sns(String action, String topic, Result parameters) {
        return calls.snsOnWire(action, topic, parameters);
    }

    private static Result batch(ListField entries, String member, int count, IntFunction<String> body) {
        return out -> out.structs(entries, IntStream.range(0, count).boxed().toList(), (entry, i) -> {
            entry.text("Id", "e" + i);
            entry.text(member, body.apply(i));
        });
    }

    /** The text at this length, with letters in place of its percent sign. */
    private static String padded(String text, int length) {
        return text.replace("%", "p".repeat(length - text.length() + 1));
    }

    private static String joined(int count, String separator, IntFunction<String> part) {
        return IntStream.range(0, count).mapToObj(part).collect(Collectors.joining(separator));
    }

    private static Map<String, String> pairs(int count) {
        return IntStream.range(0, count).boxed().collect(Collectors.toMap(i -> "k" + i, i -> "v"));
    }
}
