package io.belfry.cli.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.belfry.cli.bench.BenchPlan.Workload;
import io.belfry.cli.client.AwsClient;
import io.belfry.cli.client.Loops;
import io.belfry.common.wire.ClientCodec;
import io.belfry.common.wire.JsonCodec;
import io.belfry.common.wire.ListField;
import io.belfry.common.wire.MapField;
import io.belfry.common.wire.Output;
import io.belfry.common.wire.Params;
import io.belfry.common.wire.Result;
import io.belfry.common.wire.Service;
import io.belfry.model.Arn;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The queues and the topic of one benchmark, and the calls that it makes to them. */
final class BenchResources {
    private static final MapField QUEUE_ATTRIBUTES = MapField.flat("Attributes", "Attribute", "Name", "Value");
    private static final MapField TOPIC_ATTRIBUTES = MapField.nested("Attributes", "key", "value");
    private static final MapField SENT_ATTRIBUTES =
            MapField.flat("MessageAttributes", "MessageAttribute", "Name", "Value");
    private static final MapField PUBLISHED_ATTRIBUTES = MapField.nested("MessageAttributes", "Name", "Value");
    private static final ListField NAMES = ListField.flat("AttributeNames", "AttributeName");
    private static final ListField MESSAGE_NAMES = ListField.flat("MessageAttributeNames", "MessageAttributeName");
    private static final ListField SEND_ENTRIES = ListField.flat("Entries", "SendMessageBatchRequestEntry");
    private static final ListField PUBLISH_ENTRIES = ListField.nested("PublishBatchRequestEntries");
    private static final ListField DELETE_ENTRIES = ListField.flat("Entries", "DeleteMessageBatchRequestEntry");
    private static final ListField MESSAGES = ListField.flat("Messages", "Message");
    private static final ListField SQS_FAILED = ListField.flat("Failed", "BatchResultErrorEntry");
    private static final ListField SNS_FAILED = ListField.nested("Failed");

    private final AwsClient client;
    private final BenchPlan plan;
    private final Payloads payloads;
    private final BenchKmsKeys kmsKeys;
    private final String name = "belfry-bench-" + UUID.randomUUID();
    private final Map<Integer, String> queueUrls = new HashMap<>();
    private final Map<String, String> extraAttributes = new LinkedHashMap<>();
    private @Nullable String topic;

    /** @param group its FIFO group, or -1 */
    record Message(String body, int group, String receipt) {}

    BenchResources(AwsClient client, BenchPlan plan, Payloads payloads) {
        this.client = client;
        this.plan = plan;
        this.payloads = payloads;
        this.kmsKeys = new BenchKmsKeys(client, plan.kmsKeys());
        IntStream.range(0, plan.attributes()).forEach(i -> extraAttributes.put("attribute" + i, "value-" + i));
    }

    Future<Void> create() {
        Map<String, String> attributes =
                plan.workload() == Workload.UNSIGNED_ENVELOPE ? Map.of("Belfry.SignQueueEnvelopes", "false") : Map.of();
        Future<?> topicMade = !plan.workload().hasTopic()
                ? Future.succeededFuture()
                : kmsKeys.addTo(attributes)
                        .compose(all -> sns("CreateTopic", out -> {
                            out.text("Name", name);
                            out.textMap(TOPIC_ATTRIBUTES, all);
                        }))
                        .onSuccess(made -> topic = made.text("TopicArn"));
        return topicMade.compose(made -> Loops.forEach(plan.queues(), plan.connections(), this::createQueue));
    }

    Future<Void> delete() {
        List<Integer> made = List.copyOf(queueUrls.keySet());
        Future<?> topicGone =
                topic == null ? Future.succeededFuture() : sns("DeleteTopic", out -> out.text("TopicArn", topic));
        return topicGone
                .compose(gone ->
                        Loops.forEach(made.size(), plan.connections(), i -> sqs("DeleteQueue", made.get(i), out -> {})))
                .compose(gone -> kmsKeys.scheduleDeletion());
    }

    /** Fails unless every message is acknowledged. */
    Future<?> send(List<Integer> ids, int group) {
        boolean published = topic != null;
        Result parameters = ids.size() == 1
                ? out -> writeMessage(out, ids.get(0), group)
                : out -> out.structs(published ? PUBLISH_ENTRIES : SEND_ENTRIES, ids, (entry, id) -> {
                    entry.text("Id", id.toString());
                    writeMessage(entry, id, group);
                });
        String suffix = ids.size() == 1 ? "" : "Batch";
        if (!published) {
            return sqs("SendMessage" + suffix, 0, parameters).compose(answer -> requireNoFailures(answer, SQS_FAILED));
        }
        return sns("Publish" + suffix, out -> {
                    out.text("TopicArn", topic);
                    parameters.writeTo(out);
                })
                .compose(answer -> requireNoFailures(answer, SNS_FAILED));
    }

    Future<List<Message>> receive(int queue) {
        return sqs("ReceiveMessage", queue, out -> {
                    out.number("MaxNumberOfMessages", plan.workload().hasTopic() ? 10 : plan.batch());
                    out.number("WaitTimeSeconds", plan.receivesWhileSending() ? 1 : 0);
                    out.texts(MESSAGE_NAMES, List.of("All"));
                    out.texts(NAMES, plan.workload() == Workload.FIFO ? List.of("MessageGroupId") : List.of());
                })
                .map(answer ->
                        answer.structs(MESSAGES).stream().map(this::readMessage).toList());
    }

    Future<?> deleteMessages(int queue, List<Message> messages) {
        if (messages.size() == 1) {
            return sqs("DeleteMessage", queue, out -> out.text("ReceiptHandle", messages.get(0).receipt));
        }
        List<Integer> indexes = IntStream.range(0, messages.size()).boxed().toList();
        return sqs(
                        "DeleteMessageBatch",
                        queue,
                        out -> out.structs(DELETE_ENTRIES, indexes, (entry, index) -> {
                            entry.text("Id", index.toString());
                            entry.text("ReceiptHandle", messages.get(index).receipt);
                        }))
                .compose(answer -> requireNoFailures(answer, SQS_FAILED));
    }

    private Future<?> createQueue(int queue) {
        boolean fifo = plan.workload() == Workload.FIFO;
        Map<String, String> attributes =
                fifo ? Map.of("FifoQueue", "true") : topic == null ? Map.of() : Map.of("Policy", policy(topic));
        Future<Params> made = kmsKeys.addTo(attributes)
                .compose(all -> client.call(Service.SQS, plan.codec(), "CreateQueue", out -> {
                    out.text("QueueName", name + "-" + queue + (fifo ? ".fifo" : ""));
                    out.textMap(QUEUE_ATTRIBUTES, all);
                }))
                .onSuccess(answer -> queueUrls.put(queue, requireNonNull(answer.text("QueueUrl"))));
        return topic == null ? made : made.compose(answer -> subscribe(queue));
    }

    private Future<?> subscribe(int queue) {
        Arn topicArn = Arn.parse(requireNonNull(topic));
        Map<String, String> attributes = new HashMap<>();
        attributes.put("RawMessageDelivery", Boolean.toString(!plan.workload().hasEnvelopes()));
        String filter = "{\"tenant\":[\"" + Payloads.tenant(queue) + "\"]}";
        if (plan.workload() == Workload.FILTER) {
            attributes.put("FilterPolicy", filter);
        } else if (plan.workload() == Workload.BODY_FILTER) {
            attributes.put("FilterPolicy", "{\"order\":" + filter + "}");
            attributes.put("FilterPolicyScope", "MessageBody");
        }
        return sns("Subscribe", out -> {
            out.text("TopicArn", topic);
            out.text("Protocol", "sqs");
            out.text(
                    "Endpoint",
                    Arn.of("sqs", topicArn.region(), topicArn.account(), name + "-" + queue)
                            .toString());
            out.textMap(TOPIC_ATTRIBUTES, attributes);
        });
    }

    private void writeMessage(Output out, int id, int group) {
        out.text(topic == null ? "MessageBody" : "Message", payloads.body(id));
        if (plan.workload() == Workload.FIFO) {
            out.text("MessageGroupId", Integer.toString(group));
            out.text("MessageDeduplicationId", Integer.toString(id));
        }
        Map<String, String> attributes = extraAttributes;
        if (plan.workload() == Workload.FILTER) {
            attributes = new LinkedHashMap<>(extraAttributes);
            attributes.put("tenant", Payloads.tenant(payloads.queueOf(id)));
        }
        if (!attributes.isEmpty()) {
            out.structMap(topic == null ? SENT_ATTRIBUTES : PUBLISHED_ATTRIBUTES, attributes, (attribute, value) -> {
                attribute.text("DataType", "String");
                attribute.text("StringValue", value);
            });
        }
    }

    private Message readMessage(Params message) {
        String body = requireNonNullElse(message.text("Body"), "");
        if (plan.workload().hasEnvelopes()) {
            body = requireNonNullElse(JsonCodec.read(body.getBytes(UTF_8)).text("Message"), "");
        }
        String group = message.textMap(QUEUE_ATTRIBUTES).get("MessageGroupId");
        return new Message(
                body, group == null ? -1 : Integer.parseInt(group), requireNonNull(message.text("ReceiptHandle")));
    }

    private static Future<Void> requireNoFailures(Params answer, ListField failed) {
        List<Params> failures = answer.structs(failed);
        return failures.isEmpty()
                ? Future.succeededFuture()
                : Future.failedFuture("A batch entry failed: " + failures.get(0).text("Message"));
    }

    private static String policy(String topic) {
        return """
                {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Principal": {"Service": "sns.amazonaws.com"},
                 "Action": "sqs:SendMessage", "Resource": "*", "Condition": {"ArnEquals": {"aws:SourceArn": "%s"}}}]}
                """.formatted(topic);
    }

    private Future<Params> sqs(String action, int queue, Result parameters) {
        return client.call(Service.SQS, plan.codec(), action, out -> {
            out.text("QueueUrl", queueUrls.get(queue));
            parameters.writeTo(out);
        });
    }

    private Future<Params> sns(String action, Result parameters) {
        return client.call(Service.SNS, ClientCodec.QUERY, action, parameters);
    }
}
