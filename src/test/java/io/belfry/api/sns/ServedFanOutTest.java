package io.belfry.api.sns;

import static io.belfry.testing.Clients.uniqueName;
import static io.belfry.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import io.belfry.model.Json;
import io.belfry.testing.Clients;
import io.belfry.testing.ServedTest;
import io.belfry.testing.Webhook;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.services.sns.model.MessageAttributeValue;
import software.amazon.awssdk.services.sns.model.PublishBatchRequestEntry;
import software.amazon.awssdk.services.sqs.model.Message;

class ServedFanOutTest extends ServedTest {
    private static final SdkBytes BYTES = SdkBytes.fromByteArray(new byte[] {0, -1, 16});

    @Test
    void attributesArriveBesideARawMessageAndInsideAnEnvelope() {
        String topic = newTopic();
        Inbox raw = newInbox(topic, Map.of("RawMessageDelivery", "True"));
        Inbox wrapped = newInbox(topic, Map.of());
        sns.publish(call -> call.topicArn(topic)
                .message("order")
                .messageAttributes(Map.of(
                        "at", text("Number.java.lang.Long", "18"),
                        "bytes",
                                MessageAttributeValue.builder()
                                        .dataType("Binary")
                                        .binaryValue(BYTES)
                                        .build())));

        Message bare = aws.take(raw.url(), 1).get(0);
        assertThat(bare.body()).isEqualTo("order");
        assertThat(bare.messageAttributes().values())
                .extracting(value -> value.dataType(), value -> value.stringValue(), value -> value.binaryValue())
                .containsExactlyInAnyOrder(tuple("Number.java.lang.Long", "18", null), tuple("Binary", null, BYTES));
        Message envelope = aws.take(wrapped.url(), 1).get(0);
        assertThat(envelope.messageAttributes()).isEmpty();
        assertThat(Json.parse(envelope.body()).path("MessageAttributes"))
                .isEqualTo(
                        Json.parse(
                                json(
                                        "{'at':{'Type':'Number.java.lang.Long','Value':'18'},'bytes':{'Type':'Binary','Value':'AP8Q'}}")));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            MessageAttributes | {'kind':['paid']}                               | paid
            MessageAttributes | {'kind':[{'anything-but':'paid'}]}              | placed
            MessageAttributes | {'kind':[{'prefix':'p'}]}                       | placed paid
            MessageBody       | {'items':{'sku':['b2']}}                        | paid
            MessageBody       | {'$or':[{'total':[{'numeric':['<',5]}]},{'gift':[true]}]} | placed
            """)
    void eachEntryOfABatchIsFilteredOnItsOwn(String scope, String policy, String passing) {
        String topic = newTopic();
        Inbox inbox = newInbox(
                topic, Map.of("RawMessageDelivery", "true", "FilterPolicyScope", scope, "FilterPolicy", json(policy)));
        sns.publishBatch(call -> call.topicArn(topic)
                .publishBatchRequestEntries(
                        ofKind("placed", "{'items':[{'sku':'a1'}],'total':3}"),
                        ofKind("paid", "{'items':[{'sku':'a1'},{'sku':'b2'}],'total':8}")));
        setSubscription(inbox.subscription(), "FilterPolicy", "");
        sns.publishBatch(call -> call.topicArn(topic).publishBatchRequestEntries(ofKind("end", "unfiltered")));

        String[] kinds = (passing + " end").split(" ", -1);
        assertThat(aws.take(inbox.url(), kinds.length))
                .flatExtracting(message -> message.messageAttributes().values())
                .extracting(value -> value.stringValue())
                .containsExactly(kinds);
    }

    @Test
    void aFifoTopicKeepsOrderAndDropsDuplicatesForEveryQueue() {
        String topic = aws.createTopic(uniqueName() + ".fifo", Map.of("ContentBasedDeduplication", "true"));
        List<Inbox> inboxes =
                Stream.generate(() -> newInbox(topic, RAW)).limit(5).toList();
        for (String message : List.of("a", "b", "a", "c")) {
            sns.publish(call -> call.topicArn(topic).message(message).messageGroupId("g"));
        }

        assertThat(inboxes)
                .allSatisfy(inbox -> assertThat(takeBodies(inbox.url(), 3)).containsExactly("a", "b", "c"));
    }

    @Test
    void theTraceHeaderPassesOnToQueuesAndEndpoints() throws IOException {
        try (Webhook webhook = new Webhook()) {
            String topic = newTopic();
            Inbox inbox = newInbox(topic, Map.of());
            webhook.subscribeTo(aws, topic, Map.of());

            sns.publish(call -> call.topicArn(topic)
                    .message("x")
                    .overrideConfiguration(request -> request.putHeader("X-Amzn-Trace-Id", TRACE)));

            assertThat(aws.take(inbox.url(), 1).get(0).attributesAsStrings()).containsEntry("AWSTraceHeader", TRACE);
            assertThat(webhook.await("Notification", 1).get(0).headers().getFirst("X-Amzn-Trace-Id"))
                    .isEqualTo(TRACE);
        }
    }

    static Stream<Named<UnaryOperator<String>>> refusingPolicies() {
        String allow = "{'Effect':'Allow','Principal':'*','Action':'sqs:*','Resource':'*'}";
        return Stream.of(
                Named.of("none", topic -> ""),
                Named.of("another topic", topic -> Clients.policyAdmitting(topic + "x")),
                Named.of(
                        "Deny beside Allow",
                        topic -> json(
                                "{'Statement':[" + allow
                                        + ",{'Effect':'Deny','Principal':{'Service':'sns.amazonaws.com'},'Action':'sqs:SendMessage','Resource':'*'}]}")));
    }

    @ParameterizedTest
    @MethodSource("refusingPolicies")
    void whatTheQueuesPolicyRefusesGoesToTheDeadLetterQueue(UnaryOperator<String> policyFor) {
        String topic = newTopic();
        String dead = aws.createQueueFor(topic, uniqueName());
        Inbox inbox = newInbox(
                topic,
                Map.of(
                        "RawMessageDelivery",
                        "true",
                        "RedrivePolicy",
                        json("{'deadLetterTargetArn':'" + aws.arnOf(dead) + "'}")));
        setQueue(inbox.url(), Map.of("Policy", policyFor.apply(topic)));

        publish(topic, "refused");
        assertThat(takeBodies(dead, 1)).containsExactly("refused");

        setQueue(inbox.url(), Map.of("Policy", Clients.policyAdmitting(topic)));
        publish(topic, "admitted");
        assertThat(takeBodies(inbox.url(), 1)).containsExactly("admitted");
    }

    @ParameterizedTest
    @CsvSource({".fifo, ArchivePolicy", "'', Belfry.ArchivePolicy"})
    void aReplayRepeatsWhatPassesTheFilterUnderItsIdAndThenGoesLive(String suffix, String archive) {
        String topic = aws.createTopic(uniqueName() + suffix, Map.of(archive, json("{'MessageRetentionPeriod':1}")));
        Inbox inbox = newInbox(topic, Map.of("FilterPolicy", json("{'kind':['paid']}")));
        publishOfKind(topic, "placed");
        String id = publishOfKind(topic, "paid");
        assertThat(takeEnvelope(inbox.url()).has("Replayed")).isFalse();

        setSubscription(
                inbox.subscription(),
                "ReplayPolicy",
                json("{'PointType':'Timestamp','StartingPoint':'2020-01-01T00:00:00Z'}"));

        JsonNode replayed = takeEnvelope(inbox.url());
        assertThat(replayed.path("MessageId").asText()).isEqualTo(id);
        assertThat(replayed.path("Replayed").asBoolean()).isTrue();
        assertThat(subscriptionAttributes(inbox.subscription())).containsEntry("ReplayStatus", "Completed");
        String live = publishOfKind(topic, "paid");
        assertThat(takeEnvelope(inbox.url()).path("MessageId").asText()).isEqualTo(live);
    }

    @Test
    void aReplayNeedsAnArchiveAndAnArchiveGuardsItsTopic() {
        String topic = aws.createTopic(
                uniqueName() + ".fifo", Map.of("ArchivePolicy", json("{'MessageRetentionPeriod':'1'}")));
        assertThat(topicAttributes(topic)).containsKey("BeginningArchiveTime");
        assertRefused("InvalidState", "ArchivePolicy", () -> sns.deleteTopic(call -> call.topicArn(topic)));

        setTopic(topic, "ArchivePolicy", "{}");

        assertRefused(
                "InvalidParameter",
                "no ArchivePolicy",
                () -> newInbox(
                        topic,
                        Map.of(
                                "ReplayPolicy",
                                json("{'PointType':'Timestamp','StartingPoint':'2020-01-01T00:00:00Z'}"))));
    }

    private String publishOfKind(String topic, String kind) {
        return sns.publish(call -> call.topicArn(topic)
                        .message(kind)
                        .messageAttributes(Map.of("kind", text("String", kind)))
                        .messageGroupId("g")
                        .messageDeduplicationId(topic.endsWith(".fifo") ? uniqueName() : null))
                .messageId();
    }

    private static PublishBatchRequestEntry ofKind(String kind, String body) {
        return PublishBatchRequestEntry.builder()
                .id(kind)
                .message(json(body))
                .messageAttributes(Map.of("kind", text("String", kind)))
                .build();
    }

    private static MessageAttributeValue text(String type, String value) {
        return MessageAttributeValue.builder().dataType(type).stringValue(value).build();
    }
}
