package io.belfry.api.admin;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.testing.Admin;
import io.belfry.testing.Clients;
import io.belfry.testing.ServedTest;
import io.belfry.testing.Webhook;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import software.amazon.awssdk.services.sns.model.PublishBatchRequestEntry;

/** A served test with the admin API at hand. It has two shards, so that topics and queues are often apart. */
public abstract class AdministeredTest extends ServedTest {
    protected static final Map<String, String> ARCHIVED =
            Map.of("Belfry.ArchivePolicy", "{\"MessageRetentionPeriod\":1}");

    protected Admin admin;

    @Override
    protected int shards() {
        return 2;
    }

    @BeforeAll
    void connect() {
        admin = new Admin(server.url());
    }

    @AfterAll
    void disconnect() {
        admin.close();
    }

    /** With no delay between them. */
    protected static Map<String, String> retries(int count) {
        return Map.of(
                "DeliveryPolicy",
                json("{'healthyRetryPolicy':{'minDelayTarget':1,'maxDelayTarget':1,'numRetries':%d,'numNoDelayRetries':%d}}")
                        .formatted(count, count));
    }

    protected String deadLettersTo(String queueUrl) {
        return json("{'deadLetterTargetArn':'" + aws.arnOf(queueUrl) + "'}");
    }

    /** A raw subscription whose queue refuses the topic, so that every message is kept. */
    protected Inbox closedInbox(String topic) {
        Inbox inbox = newInbox(topic, RAW);
        setQueue(inbox.url(), Map.of("Policy", ""));
        return inbox;
    }

    protected void open(Inbox inbox, String topic) {
        setQueue(inbox.url(), Map.of("Policy", Clients.policyAdmitting(topic)));
    }

    protected String publish(String topic, String message, String attribute, String value) {
        return sns.publish(call -> call.topicArn(topic)
                        .message(message)
                        .messageAttributes(Map.of(
                                attribute,
                                software.amazon.awssdk.services.sns.model.MessageAttributeValue.builder()
                                        .dataType("String")
                                        .stringValue(value)
                                        .build())))
                .messageId();
    }

    /** Publishes m0, m1 and so on, and returns those texts. On a FIFO topic they are spread over the groups. */
    protected List<String> publishMany(String topic, int count, int groups) {
        List<String> texts = IntStream.range(0, count).mapToObj(i -> "m" + i).toList();
        for (int from = 0; from < count; from += 10) {
            var entries = IntStream.range(from, Math.min(count, from + 10))
                    .mapToObj(i -> PublishBatchRequestEntry.builder()
                            .id("e" + i)
                            .message("m" + i)
                            .messageGroupId(topic.endsWith(".fifo") ? "g" + i % groups : null)
                            .messageDeduplicationId(topic.endsWith(".fifo") ? "d" + i : null)
                            .build())
                    .toList();
            assertThat(sns.publishBatch(call -> call.topicArn(topic).publishBatchRequestEntries(entries))
                            .failed())
                    .isEmpty();
        }
        return texts;
    }

    protected String newFifoTopic() {
        return aws.createTopic(Clients.uniqueName() + ".fifo", Map.of());
    }

    protected long visible(String queue) {
        return admin.call(Peek.OPERATION, new Peek.Request(queue, 1)).counts().visible();
    }

    protected static List<String> idsOf(List<Webhook.Post> posts) {
        return posts.stream().map(post -> post.field("MessageId")).toList();
    }
}
