package io.belfry.testing;

import static io.belfry.testing.Clients.uniqueName;

import com.fasterxml.jackson.databind.JsonNode;
import io.belfry.model.Json;
import io.belfry.server.ServerOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.services.sns.SnsClient;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.Message;

/** A test class whose tests share one server, and keep apart by giving their queues and topics unique names. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class ServedTest {
    protected static final Map<String, String> RAW = Map.of("RawMessageDelivery", "true");
    protected static final String ARN_OF_QUEUES = "arn:aws:sqs:us-east-1:000000000000:";
    protected static final String TRACE = "Root=1-6790f3a2-0123456789abcdef01234567;Sampled=1";

    protected Path folder;
    protected TestServer server;
    protected Clients aws;
    protected SqsClient sqs;
    protected SnsClient sns;

    /** A queue that admits a topic and is subscribed to it. */
    public record Inbox(String url, String subscription) {}

    protected ServerOptions.Mode mode() {
        return ServerOptions.Mode.PRODUCTION;
    }

    protected int shards() {
        return 1;
    }

    /** More lines for the config file. */
    protected String config() throws Exception {
        return "";
    }

    @BeforeAll
    void startServer(@TempDir Path data) throws Exception {
        folder = data;
        serve(config());
    }

    protected void serve(String yaml) throws IOException {
        server = TestServer.configured(folder, mode(), "shards: " + shards() + "\n" + yaml);
        aws = server.clients();
        sqs = aws.sqs();
        sns = aws.sns();
    }

    @AfterAll
    void stopServer() {
        server.close();
    }

    protected String newQueue() {
        return aws.createQueue(uniqueName(), Map.of());
    }

    protected String newTopic() {
        return aws.createTopic(uniqueName(), Map.of());
    }

    /** The queue is FIFO if the topic is. */
    protected Inbox newInbox(String topic, Map<String, String> attributes) {
        String url = aws.createQueueFor(topic, uniqueName() + (topic.endsWith(".fifo") ? ".fifo" : ""));
        return new Inbox(url, aws.subscribe(topic, "sqs", aws.arnOf(url), attributes));
    }

    protected String send(String queue, String body) {
        return sqs.sendMessage(call -> call.queueUrl(queue).messageBody(body)).messageId();
    }

    protected String publish(String topic, String message) {
        return sns.publish(call -> call.topicArn(topic).message(message)).messageId();
    }

    /** What the queue gives right now, left in flight. */
    protected List<Message> receive(String queue) {
        return sqs.receiveMessage(call -> call.queueUrl(queue).maxNumberOfMessages(10))
                .messages();
    }

    protected List<String> takeBodies(String queue, int count) {
        return aws.take(queue, count).stream().map(Message::body).toList();
    }

    protected JsonNode takeEnvelope(String queue) {
        return Json.parse(takeBodies(queue, 1).get(0));
    }

    protected Map<String, String> queueAttributes(String queue) {
        return sqs.getQueueAttributes(call -> call.queueUrl(queue).attributeNamesWithStrings("All"))
                .attributesAsStrings();
    }

    protected Map<String, String> topicAttributes(String topic) {
        return sns.getTopicAttributes(call -> call.topicArn(topic)).attributes();
    }

    protected Map<String, String> subscriptionAttributes(String subscription) {
        return sns.getSubscriptionAttributes(call -> call.subscriptionArn(subscription))
                .attributes();
    }

    protected void setQueue(String queue, Map<String, String> attributes) {
        sqs.setQueueAttributes(call -> call.queueUrl(queue).attributesWithStrings(attributes));
    }

    protected void setTopic(String topic, String name, String value) {
        sns.setTopicAttributes(call -> call.topicArn(topic).attributeName(name).attributeValue(value));
    }

    protected void setSubscription(String subscription, String name, String value) {
        sns.setSubscriptionAttributes(
                call -> call.subscriptionArn(subscription).attributeName(name).attributeValue(value));
    }

    /** The last part of a queue's URL or a topic's ARN. */
    protected static String nameOf(String urlOrArn) {
        return urlOrArn.substring(Math.max(urlOrArn.lastIndexOf('/'), urlOrArn.lastIndexOf(':')) + 1);
    }

    /** JSON that is written with single quotes. */
    protected static String json(String singleQuoted) {
        return singleQuoted.replace('\'', '"');
    }
}
