package io.belfry.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static software.amazon.awssdk.services.sqs.model.QueueAttributeName.ALL;
import static software.amazon.awssdk.services.sqs.model.QueueAttributeName.APPROXIMATE_NUMBER_OF_MESSAGES;
import static software.amazon.awssdk.services.sqs.model.QueueAttributeName.APPROXIMATE_NUMBER_OF_MESSAGES_NOT_VISIBLE;

import io.belfry.model.Json;
import io.belfry.testing.Clients;
import io.belfry.testing.RawHttp;
import io.belfry.testing.Webhook;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.services.sqs.model.Message;
import software.amazon.awssdk.services.sqs.model.QueueAttributeName;

/** What the real process has acknowledged is still true after SIGKILL. */
class CrashTest {
    private static final int KILLS = 3;
    private static final int PUBLISHERS = 4;
    private static final int MESSAGES_BEFORE_A_KILL = 40;
    private static final String RETRY_EVERY_SECOND = """
            {"healthyRetryPolicy": {"minDelayTarget": 1, "maxDelayTarget": 1, "numRetries": 100}}""";

    private final Set<String> attempted = ConcurrentHashMap.newKeySet();
    private final Set<String> acknowledged = ConcurrentHashMap.newKeySet();

    @TempDir
    Path home;

    /** With several shards, copies are also on their way from one store to another. */
    @ParameterizedTest(name = "{0} shards")
    @ValueSource(ints = {1, 3})
    void everyAcknowledgedMessageReachesEverySubscriber(int shards) throws Exception {
        Files.writeString(home.resolve("belfry.yaml"), "shards: " + shards);
        try (Webhook webhook = new Webhook()) {
            webhook.answerWith(post -> 503);
            for (int life = 0; life < KILLS; life++) {
                try (BelfryProcess server = BelfryProcess.serve(home, "--config", "belfry.yaml");
                        Clients aws = server.connect()) {
                    String topic = life == 0 ? fanOut(aws, webhook) : aws.createTopic("orders", Map.of());
                    killWhilePublishing(server, aws, topic, webhook);
                }
            }

            Set<String> posted = ConcurrentHashMap.newKeySet();
            webhook.answerWith(post -> {
                posted.add(post.field("Message"));
                return 200;
            });
            try (BelfryProcess server = BelfryProcess.serve(home, "--config", "belfry.yaml");
                    Clients aws = server.connect()) {
                await().atMost(Duration.ofSeconds(60)).until(() -> posted.containsAll(acknowledged));
                List<String> raw = drain(aws, "raw");
                List<String> unwrapped = drain(aws, "envelopes").stream()
                        .map(envelope -> Json.parse(envelope).path("Message").textValue())
                        .toList();

                assertThat(raw).containsAll(acknowledged).isSubsetOf(attempted).doesNotHaveDuplicates();
                assertThat(unwrapped).containsExactlyInAnyOrderElementsOf(raw);
                assertThat(posted).isSubsetOf(raw);
            }
        }
    }

    @Test
    void queuesKeepTheirSettingsLeasesDeletionsAndDeduplication() throws IOException {
        String queue;
        String fifo;
        Map<QueueAttributeName, String> attributes;
        Message leased;
        String firstId;
        try (BelfryProcess server = BelfryProcess.serve(home);
                Clients aws = server.connect()) {
            queue = aws.createQueue("jobs", Map.of("VisibilityTimeout", "600"));
            fifo = aws.createQueue("ledger.fifo", Map.of());
            String gone = aws.createQueue("gone", Map.of());
            aws.sqs().deleteQueue(call -> call.queueUrl(gone));
            aws.sqs().sendMessage(call -> call.queueUrl(queue).messageBody("deleted"));
            aws.take(queue, 1);
            aws.sqs().sendMessage(call -> call.queueUrl(queue).messageBody("leased"));
            leased = receive(aws, queue).get(0);
            firstId = aws.sendOnce(fifo);
            attributes = attributesOf(aws, queue);
        }

        try (BelfryProcess server = BelfryProcess.serve(home);
                Clients aws = server.connect()) {
            assertThat(aws.sqs().listQueues().queueUrls()).hasSize(2).noneMatch(url -> url.endsWith("/gone"));
            assertThat(attributesOf(aws, queue))
                    .isEqualTo(attributes)
                    .containsEntry(APPROXIMATE_NUMBER_OF_MESSAGES_NOT_VISIBLE, "1");
            assertThat(receive(aws, queue)).isEmpty();
            aws.sqs()
                    .changeMessageVisibility(call -> call.queueUrl(queue)
                            .receiptHandle(leased.receiptHandle())
                            .visibilityTimeout(0));
            assertThat(receive(aws, queue)).extracting(Message::messageId).containsExactly(leased.messageId());
            assertThat(aws.sendOnce(fifo)).isEqualTo(firstId);
            assertThat(receive(aws, fifo)).hasSize(1);
        }
    }

    @Test
    void topicsKeepTheirSubscriptionsTokensAndCertificate() throws IOException {
        try (Webhook webhook = new Webhook()) {
            String topic;
            String subscription;
            Map<String, String> attributes;
            Webhook.Post invitation;
            String certificate;
            try (BelfryProcess server = BelfryProcess.serve(home);
                    Clients aws = server.connect()) {
                topic = aws.createTopic("orders", Map.of("DisplayName", "Orders"));
                String removed = aws.subscribe(topic, "sqs", aws.arnOf(aws.createQueueFor(topic, "old")), Map.of());
                aws.sns().unsubscribe(call -> call.subscriptionArn(removed));
                subscription = aws.subscribe(topic, "http", webhook.url(), Map.of());
                invitation = webhook.await("SubscriptionConfirmation", 1).get(0);
                certificate = certificateOf(server, invitation);
                attributes = aws.sns()
                        .getTopicAttributes(call -> call.topicArn(topic))
                        .attributes();
            }

            try (BelfryProcess server = BelfryProcess.serve(home);
                    Clients aws = server.connect()) {
                assertThat(aws.sns()
                                .getTopicAttributes(call -> call.topicArn(topic))
                                .attributes())
                        .isEqualTo(attributes);
                assertThat(aws.sns()
                                .confirmSubscription(
                                        call -> call.topicArn(topic).token(invitation.field("Token")))
                                .subscriptionArn())
                        .isEqualTo(subscription);
                assertThat(aws.sns().listSubscriptions().subscriptions())
                        .extracting(listed -> listed.subscriptionArn())
                        .containsExactly(subscription);
                aws.sns().publish(call -> call.topicArn(topic).message("after"));
                assertThat(certificateOf(
                                server, webhook.await("Notification", 1).get(0)))
                        .startsWith("-----BEGIN CERTIFICATE-----")
                        .isEqualTo(certificate);
            }
        }
    }

    private static String fanOut(Clients aws, Webhook webhook) {
        String topic = aws.createTopic("orders", Map.of());
        aws.subscribe(topic, "sqs", aws.arnOf(aws.createQueueFor(topic, "raw")), Map.of("RawMessageDelivery", "true"));
        aws.subscribe(topic, "sqs", aws.arnOf(aws.createQueueFor(topic, "envelopes")), Map.of());
        webhook.subscribeTo(aws, topic, Map.of("DeliveryPolicy", RETRY_EVERY_SECOND));
        return topic;
    }

    private void killWhilePublishing(BelfryProcess server, Clients aws, String topic, Webhook webhook)
            throws Exception {
        int enough = acknowledged.size() + MESSAGES_BEFORE_A_KILL;
        int postsBefore = webhook.posts("Notification").size();
        ExecutorService threads = Executors.newFixedThreadPool(PUBLISHERS);
        try {
            List<Future<?>> publishers = new ArrayList<>();
            for (int i = 0; i < PUBLISHERS; i++) {
                publishers.add(threads.submit(() -> publishUntilCutOff(aws, topic)));
            }
            await().pollInterval(Duration.ofMillis(2))
                    .atMost(Duration.ofSeconds(60))
                    .until(() -> acknowledged.size() >= enough);
            webhook.await("Notification", postsBefore + 1);
            assertThat(publishers).noneMatch(Future::isDone);
            server.kill();
            for (Future<?> publisher : publishers) {
                publisher.get();
            }
        } finally {
            threads.shutdownNow();
        }
    }

    private void publishUntilCutOff(Clients aws, String topic) {
        while (true) {
            String message = Clients.uniqueName();
            attempted.add(message);
            try {
                aws.sns().publish(call -> call.topicArn(topic).message(message));
            } catch (SdkClientException cutOff) {
                return;
            }
            acknowledged.add(message);
        }
    }

    private static List<String> drain(Clients aws, String name) {
        String queue = aws.sqs().getQueueUrl(call -> call.queueName(name)).queueUrl();
        List<String> bodies = new ArrayList<>();
        while (!attributesOf(aws, queue).get(APPROXIMATE_NUMBER_OF_MESSAGES).equals("0")) {
            receive(aws, queue).forEach(message -> bodies.add(message.body()));
        }
        return bodies;
    }

    private static List<Message> receive(Clients aws, String queue) {
        return aws.sqs()
                .receiveMessage(
                        call -> call.queueUrl(queue).maxNumberOfMessages(10).visibilityTimeout(600))
                .messages();
    }

    private static Map<QueueAttributeName, String> attributesOf(Clients aws, String queue) {
        return aws.sqs()
                .getQueueAttributes(call -> call.queueUrl(queue).attributeNames(ALL))
                .attributes();
    }

    private static String certificateOf(BelfryProcess server, Webhook.Post post) throws IOException {
        return RawHttp.bodyOf(RawHttp.get(
                server.url(), URI.create(post.field("SigningCertURL")).getPath()));
    }
}
