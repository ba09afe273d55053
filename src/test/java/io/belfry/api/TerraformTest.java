package io.belfry.api;

import static io.belfry.testing.Clients.uniqueName;
import static io.belfry.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import io.belfry.model.Json;
import io.belfry.testing.PlainHttp;
import io.belfry.testing.ServedTest;
import io.belfry.testing.Webhook;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.services.sns.model.Subscription;
import software.amazon.awssdk.services.sns.model.Tag;

/**
 * The calls of Terraform's AWS provider, in its order. It waits until what it sent reads back, and plans a change for
 * whatever else it finds, so each answer must be right at once.
 */
class TerraformTest extends ServedTest {
    private static final Map<String, String> ALWAYS_SENT = Map.of(
            "DelaySeconds",
            "0",
            "MaximumMessageSize",
            "262144",
            "MessageRetentionPeriod",
            "345600",
            "ReceiveMessageWaitTimeSeconds",
            "0",
            "VisibilityTimeout",
            "30");
    private static final List<String> FEEDBACK = List.of("Application", "Firehose", "HTTP", "Lambda", "SQS");

    static Stream<Map<String, String>> queues() {
        return Stream.of(
                Map.of(),
                Map.of("SqsManagedSseEnabled", "false"),
                Map.of("KmsMasterKeyId", "alias/aws/sqs", "KmsDataKeyReusePeriodSeconds", "600"),
                Map.of(
                        "FifoQueue",
                        "true",
                        "ContentBasedDeduplication",
                        "true",
                        "DeduplicationScope",
                        "messageGroup",
                        "FifoThroughputLimit",
                        "perMessageGroupId"));
    }

    @ParameterizedTest
    @MethodSource("queues")
    void aQueueIsCreatedUpdatedAndDestroyed(Map<String, String> chosen) {
        Map<String, String> sent = new HashMap<>(ALWAYS_SENT);
        sent.putAll(chosen);
        String name = uniqueName() + (chosen.containsKey("FifoQueue") ? ".fifo" : "");
        String url = sqs.createQueue(call ->
                        call.queueName(name).attributesWithStrings(sent).tags(Map.of("team", "shop", "old", "")))
                .queueUrl();
        assertThat(queueAttributes(url))
                .containsAllEntriesOf(sent)
                .containsEntry("QueueArn", ARN_OF_QUEUES + name)
                .containsKey("SqsManagedSseEnabled")
                .doesNotContainKeys("Policy", "RedrivePolicy", "RedriveAllowPolicy");
        assertThat(queueAttributes(url).get("KmsMasterKeyId")).isEqualTo(chosen.get("KmsMasterKeyId"));

        setQueue(url, Map.of("VisibilityTimeout", "60"));
        sent.put("VisibilityTimeout", "60");
        sqs.untagQueue(call -> call.queueUrl(url).tagKeys("old"));
        sqs.tagQueue(call -> call.queueUrl(url).tags(Map.of("team", "billing")));
        assertThat(queueAttributes(url)).containsAllEntriesOf(sent);
        assertThat(sqs.listQueueTags(call -> call.queueUrl(url)).tags()).isEqualTo(Map.of("team", "billing"));

        sqs.deleteQueue(call -> call.queueUrl(url));
        assertRefused("AWS.SimpleQueueService.NonExistentQueue", "", () -> queueAttributes(url));
        assertRefused("AWS.SimpleQueueService.NonExistentQueue", "", () -> sqs.deleteQueue(call -> call.queueUrl(url)));
    }

    @Test
    void aQueuesPoliciesReadBackAsSentUntilTheyAreEmptied() {
        String url = newQueue();
        String other = aws.arnOf(newQueue());
        Map<String, String> documents = Map.of(
                "Policy",
                        json(
                                "{'Id':'mine','Statement':[{'Action':'sqs:SendMessage','Effect':'Allow','Principal':'*','Resource':'"
                                        + aws.arnOf(url) + "','Sid':''}],'Version':'2012-10-17'}"),
                "RedrivePolicy", json("{'deadLetterTargetArn':'" + other + "','maxReceiveCount':4}"),
                "RedriveAllowPolicy", json("{'redrivePermission':'byQueue','sourceQueueArns':['" + other + "']}"));
        documents.forEach((name, document) -> {
            setQueue(url, Map.of(name, document));
            assertThat(queueAttributes(url)).containsEntry(name, document);
            setQueue(url, Map.of(name, ""));
            assertThat(queueAttributes(url)).doesNotContainKey(name);
        });
    }

    @Test
    void aQueueIsImportedByAUrlOfAwsShape() {
        String name = nameOf(newQueue());
        assertThat(queueAttributes("https://sqs.us-east-1.example.org/000000000000/" + name))
                .containsEntry("QueueArn", ARN_OF_QUEUES + name);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aTopicIsCreatedAttributeByAttributeAndDestroyed(boolean fifo) {
        String topic = sns.createTopic(call -> call.name(uniqueName() + (fifo ? ".fifo" : ""))
                        .attributes(
                                fifo ? Map.of("FifoTopic", "true", "FifoThroughputScope", "MessageGroup") : Map.of())
                        .tags(Tag.builder().key("team").value("shop").build()))
                .topicArn();
        Map<String, String> sent =
                new HashMap<>(fifo ? Map.of("ContentBasedDeduplication", "true") : Map.of("SignatureVersion", "2"));
        sent.putAll(Map.of("DisplayName", "Orders", "TracingConfig", "PassThrough"));
        FEEDBACK.forEach(protocol -> sent.put(protocol + "SuccessFeedbackSampleRate", "0"));
        sent.forEach((name, value) -> setTopic(topic, name, value));

        Map<String, String> read = topicAttributes(topic);
        assertThat(read)
                .containsAllEntriesOf(sent)
                .containsEntry("Owner", "000000000000")
                .containsKey("EffectiveDeliveryPolicy")
                .doesNotContainKeys("DeliveryPolicy", "KmsMasterKeyId", "ArchivePolicy");
        assertThat(read.keySet()).noneMatch(name -> name.endsWith("RoleArn") || name.startsWith("Belfry."));
        assertThat(Json.parse(read.get("Policy")).findValues("AWS"))
                .map(JsonNode::asText)
                .containsExactly("*");
        assertThat(sns.listTagsForResource(call -> call.resourceArn(topic)).tags())
                .extracting(Tag::key, Tag::value)
                .containsExactly(tuple("team", "shop"));

        Map<String, String> optional = fifo
                ? Map.of("KmsMasterKeyId", "alias/aws/sns")
                : Map.of(
                        "HTTPFailureFeedbackRoleArn",
                        "arn:aws:iam::000000000000:role/logs",
                        "DeliveryPolicy",
                        json(
                                "{'http':{'defaultHealthyRetryPolicy':{'minDelayTarget':20,'maxDelayTarget':20,'numRetries':3,'numMaxDelayRetries':0,'numNoDelayRetries':0,'numMinDelayRetries':0,'backoffFunction':'linear'},'disableSubscriptionOverrides':false}}"));
        optional.forEach((name, value) -> {
            setTopic(topic, name, value);
            assertThat(topicAttributes(topic)).containsEntry(name, value);
            setTopic(topic, name, "");
            assertThat(topicAttributes(topic)).doesNotContainKey(name);
        });

        sns.deleteTopic(call -> call.topicArn(topic));
        assertRefused("NotFound", "", () -> topicAttributes(topic));
    }

    @Test
    void destroyingATopicsPolicyWritesTheProvidersOwnDefault() {
        String topic = newTopic();
        String policy = json(
                "{'Version':'2008-10-17','Id':'__default_policy_ID','Statement':[{'Sid':'__default_statement_ID','Effect':'Allow','Principal':{'AWS':'*'},"
                        + "'Action':['SNS:GetTopicAttributes','SNS:SetTopicAttributes','SNS:AddPermission','SNS:RemovePermission','SNS:DeleteTopic','SNS:Subscribe',"
                        + "'SNS:ListSubscriptionsByTopic','SNS:Publish','SNS:Receive'],'Resource':'" + topic
                        + "','Condition':{'StringEquals':{'AWS:SourceOwner':'000000000000'}}}]}");
        setTopic(topic, "Policy", policy);
        assertThat(topicAttributes(topic)).containsEntry("Policy", policy);
    }

    @Test
    void aSubscriptionIsCreatedUpdatedAndDestroyed() {
        String topic = newTopic();
        String queue = aws.arnOf(newQueue());
        String redrive = json("{'deadLetterTargetArn':'" + aws.arnOf(newQueue()) + "'}");
        Map<String, String> sent = Map.of(
                "RawMessageDelivery", "true", "FilterPolicy", json("{'kind':['paid']}"), "RedrivePolicy", redrive);
        String arn = aws.subscribe(topic, "sqs", queue, sent);
        assertThat(subscriptionAttributes(arn))
                .containsAllEntriesOf(sent)
                .containsAllEntriesOf(Map.of(
                        "PendingConfirmation",
                        "false",
                        "Protocol",
                        "sqs",
                        "Endpoint",
                        queue,
                        "FilterPolicyScope",
                        "MessageAttributes"))
                .doesNotContainKeys("DeliveryPolicy", "ReplayPolicy", "SubscriptionRoleArn");
        assertThat(sns.listSubscriptionsByTopic(call -> call.topicArn(topic)).subscriptions())
                .map(Subscription::subscriptionArn)
                .containsExactly(arn);

        // A nested policy is valid only for the body, so the order of the two calls depends on the direction.
        String nested = json("{'order':{'kind':['paid']}}");
        setSubscription(arn, "FilterPolicyScope", "MessageBody");
        setSubscription(arn, "FilterPolicy", nested);
        assertThat(subscriptionAttributes(arn))
                .containsEntry("FilterPolicy", nested)
                .containsEntry("FilterPolicyScope", "MessageBody");
        setSubscription(arn, "FilterPolicy", sent.get("FilterPolicy"));
        setSubscription(arn, "FilterPolicyScope", "MessageAttributes");
        assertThat(subscriptionAttributes(arn))
                .containsAllEntriesOf(sent)
                .containsEntry("FilterPolicyScope", "MessageAttributes");

        setSubscription(arn, "FilterPolicy", "{}");
        setSubscription(arn, "RedrivePolicy", null);
        assertThat(subscriptionAttributes(arn))
                .doesNotContainKeys("FilterPolicy", "FilterPolicyScope", "RedrivePolicy");

        sns.unsubscribe(call -> call.subscriptionArn(arn));
        assertRefused("NotFound", "", () -> subscriptionAttributes(arn));
    }

    @Test
    void aPendingSubscriptionIsLeftBehindAndAConfirmedOneIsSeen() throws IOException {
        try (Webhook webhook = new Webhook()) {
            String topic = newTopic();
            String arn = aws.subscribe(topic, "http", webhook.url(), Map.of());
            assertThat(subscriptionAttributes(arn))
                    .containsEntry("PendingConfirmation", "true")
                    .containsEntry("Endpoint", webhook.url())
                    .doesNotContainKey("DeliveryPolicy");
            assertRefused(
                    "InvalidParameter",
                    "Cannot unsubscribe a subscription that is pending confirmation",
                    () -> sns.unsubscribe(call -> call.subscriptionArn(arn)));

            PlainHttp.get(webhook.await("SubscriptionConfirmation", 1).get(0).field("SubscribeURL"));
            assertThat(subscriptionAttributes(arn)).containsEntry("PendingConfirmation", "false");
        }
    }
}
