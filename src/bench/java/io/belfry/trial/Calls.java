package io.belfry.trial;

import static java.util.Objects.requireNonNull;

import io.belfry.api.sigv4.RequestSigner;
import io.belfry.benchmark.Rig;
import io.belfry.common.wire.ClientCodec;
import io.belfry.common.wire.ListField;
import io.belfry.common.wire.MapField;
import io.belfry.common.wire.Output;
import io.belfry.common.wire.Params;
import io.belfry.common.wire.Result;
import io.belfry.common.wire.Service;
import io.belfry.model.Invariant;
import io.belfry.testing.Clients;
import io.vertx.core.buffer.Buffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** The usual calls to a rig's server, by the names of its queues and topics. They wait, and throw if they are refused. */
record Calls(Rig rig) {
    static final Map<String, String> RAW = Map.of("RawMessageDelivery", "true");
    static final ListField MESSAGES = ListField.flat("Messages", "Message");
    static final ListField ENTRIES = ListField.flat("Entries", "Entry");
    private static final MapField MESSAGE_ATTRIBUTES = MapField.nested("MessageAttributes", "Name", "Value");

    Params sqs(String action, String queue, Result parameters) {
        return rig.run(() -> rig.sqs(action, queue, parameters));
    }

    Params sns(String action, String topic, Result parameters) {
        return rig.run(() -> rig.sns(action, topic, parameters));
    }

    /** It is FIFO if its name says so, and admits every topic. */
    void createQueue(String name, Map<String, String> attributes) {
        Map<String, String> all = new HashMap<>(attributes);
        all.put("Policy", Clients.policyAdmitting(Rig.arn("sns", "any").replace("any", "*")));
        if (name.endsWith(".fifo")) {
            all.put("FifoQueue", "true");
        }
        sqs("CreateQueue", name, out -> out.textMap(Rig.QUEUE_ATTRIBUTES, all));
    }

    void createTopic(String name, Map<String, String> attributes) {
        sns("CreateTopic", name, out -> out.textMap(Rig.TOPIC_ATTRIBUTES, attributes));
    }

    String subscribe(String topic, String protocol, String endpoint, Map<String, String> attributes) {
        return requireNonNull(sns("Subscribe", topic, out -> {
                    out.text("Protocol", protocol);
                    out.text("Endpoint", endpoint);
                    out.flag("ReturnSubscriptionArn", true);
                    out.textMap(Rig.TOPIC_ATTRIBUTES, attributes);
                })
                .text("SubscriptionArn"));
    }

    String subscribeQueue(String topic, String queue, Map<String, String> attributes) {
        return subscribe(topic, "sqs", Rig.arn("sqs", queue), attributes);
    }

    List<Params> receive(String queue, int waitSeconds) {
        return sqs("ReceiveMessage", queue, out -> {
                    out.number("MaxNumberOfMessages", 10);
                    out.number("WaitTimeSeconds", waitSeconds);
                    out.texts(ListField.flat("AttributeNames", "AttributeName"), List.of("All"));
                })
                .structs(MESSAGES);
    }

    void delete(String queue, List<Params> messages) {
        if (messages.isEmpty()) {
            return;
        }
        Params answer = sqs(
                "DeleteMessageBatch",
                queue,
                out -> out.structs(
                        ENTRIES, IntStream.range(0, messages.size()).boxed().toList(), (entry, i) -> {
                            entry.text("Id", "e" + i);
                            entry.text("ReceiptHandle", messages.get(i).text("ReceiptHandle"));
                        }));
        Invariant.check(
                answer.structs(ListField.flat("Failed", "Entry")).isEmpty(), "a delete from " + queue + " failed");
    }

    /** Visible, in flight and delayed together. */
    long count(String queue) {
        return sqs(
                        "GetQueueAttributes",
                        queue,
                        out -> out.texts(ListField.flat("AttributeNames", "AttributeName"), List.of("All")))
                .textMap(Rig.QUEUE_ATTRIBUTES)
                .entrySet()
                .stream()
                .filter(attribute -> attribute.getKey().startsWith("ApproximateNumberOfMessages"))
                .mapToLong(attribute -> Long.parseLong(attribute.getValue()))
                .sum();
    }

    Buffer sqsOnWire(String action, String queue, Result parameters) {
        return onWire(Service.SQS, ClientCodec.JSON, action, ClientCodec.JSON.request(Service.SQS, action, out -> {
            out.text("QueueUrl", queue);
            parameters.writeTo(out);
        }));
    }

    Buffer snsOnWire(String action, String topic, Result parameters) {
        return onWire(Service.SNS, ClientCodec.QUERY, action, ClientCodec.QUERY.request(Service.SNS, action, out -> {
            out.text("TopicArn", Rig.arn("sns", topic));
            parameters.writeTo(out);
        }));
    }

    /** A signed request as it goes on the wire, for clients that do not behave. */
    Buffer onWire(Service service, ClientCodec codec, String action, byte[] body) {
        NavigableMap<String, String> headers = new TreeMap<>(Map.of(
                "content-type",
                codec.contentType(),
                "host",
                rig.profile().endpoint().authority()));
        if (codec == ClientCodec.JSON) {
            headers.put("x-amz-target", service.targetPrefix() + '.' + action);
        }
        new RequestSigner(rig.profile().key(), rig.profile().region())
                .sign(service.signingName(), "/", headers, body, System.currentTimeMillis());
        Buffer request = Buffer.buffer(body.length + 1024).appendString("POST / HTTP/1.1\r\n");
        headers.forEach((name, value) -> request.appendString(name + ": " + value + "\r\n"));
        return request.appendString("content-length: " + body.length + "\r\n\r\n")
                .appendBytes(body);
    }

    static void pause(long millis) {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(millis));
    }

    static void writeAttributes(Output out, Map<String, String> attributes) {
        out.structMap(MESSAGE_ATTRIBUTES, attributes, (attribute, value) -> {
            attribute.text("DataType", "String");
            attribute.text("StringValue", value);
        });
    }
}
