package io.belfry.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.belfry.broker.kms.StandInKms;
import io.belfry.testing.Clients;
import io.belfry.testing.Folders;
import io.belfry.testing.TestServer;
import io.belfry.testing.Webhook;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Rewrites the folder that {@link StoredFolderTest} opens. Its name keeps it out of the ordinary build. Run it only
 * while the stored format is unreleased: {@code mvn test -Dtest=StoredFolderGenerator}
 */
class StoredFolderGenerator {
    @Test
    void rewrite(@TempDir Path running, @TempDir Path data) throws IOException {
        CompletableFuture<Boolean> copied = new CompletableFuture<>();
        try (Webhook webhook = new Webhook();
                StandInKms outside = new StandInKms();
                TestServer server = new TestServer(StoredFolder.options(running, Duration.ZERO, outside));
                StoredExtras extras = new StoredExtras(server)) {
            fillQueues(server.clients());
            moveDeadLetters(server.clients());
            fillTopic(server.clients(), webhook);
            extras.fill(outside);
            // A crash leaves the records that last only a moment, and a journal that is not empty.
            try {
                extras.haltMidway(copied);
                Folders.copy(running, data);
            } finally {
                copied.complete(true);
            }
        }
        Files.createDirectories(StoredFolder.PATH);
        for (Path old : Folders.filesIn(StoredFolder.PATH)) {
            Files.delete(old);
        }
        long bytes = 0;
        for (Path file : Folders.filesIn(data)) {
            // Locks and RocksDB's diagnostics describe the machine, not the data.
            if (file.getFileName().toString().matches("lock|LOCK|LOG.*|OPTIONS.*|audit.*")) {
                Files.delete(file);
            } else {
                bytes += Files.size(file);
            }
        }
        assertThat(bytes).isLessThan(200_000);
        Folders.copy(data, StoredFolder.PATH);
    }

    private static void fillQueues(Clients aws) {
        String jobs = aws.createQueue("jobs", Map.of("VisibilityTimeout", "600"));
        aws.sqs().tagQueue(call -> call.queueUrl(jobs).tags(Map.of("team", "billing")));
        aws.sqs().sendMessage(call -> call.queueUrl(jobs).messageBody("leased"));
        aws.sqs().receiveMessage(call -> call.queueUrl(jobs));
        aws.sqs().sendMessage(call -> call.queueUrl(jobs).messageBody("delayed").delaySeconds(900));
        aws.sqs().sendMessage(call -> call.queueUrl(jobs).messageBody("visible"));

        String ledger =
                aws.createQueue("ledger.fifo", Map.of("ContentBasedDeduplication", "true", "VisibilityTimeout", "600"));
        aws.sqs().sendMessage(call -> call.queueUrl(ledger).messageGroupId("a").messageBody("a1 leased"));
        aws.sqs().receiveMessage(call -> call.queueUrl(ledger));
        aws.sqs().sendMessage(call -> call.queueUrl(ledger).messageGroupId("a").messageBody("a2 blocked"));
        aws.sqs().sendMessage(call -> call.queueUrl(ledger).messageGroupId("b").messageBody("b1 visible"));
        aws.sqs()
                .setQueueAttributes(call -> call.queueUrl(ledger).attributesWithStrings(Map.of("DelaySeconds", "900")));
        aws.sqs().sendMessage(call -> call.queueUrl(ledger).messageGroupId("c").messageBody("c1 delayed"));
    }

    private static void moveDeadLetters(Clients aws) {
        String deadLetters = aws.arnOf(aws.createQueue("dead-letters", Map.of()));
        String redrive = "{\"deadLetterTargetArn\":\"" + deadLetters + "\",\"maxReceiveCount\":1}";
        String fragile = aws.createQueue("fragile", Map.of("RedrivePolicy", redrive, "VisibilityTimeout", "0"));
        String rescued = aws.arnOf(aws.createQueue("rescued", Map.of()));
        exhaust(aws, fragile, "moved");
        String deadLetterUrl = aws.createQueue("dead-letters", Map.of());
        await().until(() -> aws.sqs()
                .getQueueAttributes(
                        call -> call.queueUrl(deadLetterUrl).attributeNamesWithStrings("ApproximateNumberOfMessages"))
                .attributes()
                .containsValue("1"));
        aws.sqs().startMessageMoveTask(call -> call.sourceArn(deadLetters).destinationArn(rescued));
        await().until(() -> aws.sqs()
                .listMessageMoveTasks(call -> call.sourceArn(deadLetters))
                .results()
                .get(0)
                .status()
                .equals("COMPLETED"));
        exhaust(aws, fragile, "dead");
    }

    private static void exhaust(Clients aws, String queue, String body) {
        aws.sqs().sendMessage(call -> call.queueUrl(queue).messageBody(body));
        assertThat(aws.sqs().receiveMessage(call -> call.queueUrl(queue)).messages())
                .hasSize(1);
        assertThat(aws.sqs().receiveMessage(call -> call.queueUrl(queue)).messages())
                .isEmpty();
    }

    private static void fillTopic(Clients aws, Webhook webhook) {
        String topic = aws.createTopic(
                "orders", Map.of("DisplayName", "Orders", "Belfry.ArchivePolicy", "{\"MessageRetentionPeriod\":7}"));
        aws.sns()
                .tagResource(call ->
                        call.resourceArn(topic).tags(tag -> tag.key("team").value("shop")));
        aws.sns()
                .addPermission(call -> call.topicArn(topic)
                        .label("partner")
                        .awsAccountIds("123456789012")
                        .actionNames("Publish"));
        aws.subscribe(topic, "sqs", aws.arnOf(aws.createQueueFor(topic, "raw")), Map.of("RawMessageDelivery", "true"));
        aws.subscribe(
                topic,
                "sqs",
                aws.arnOf(aws.createQueueFor(topic, "filtered")),
                Map.of("FilterPolicyScope", "MessageBody", "FilterPolicy", StoredFolder.FILTER));
        webhook.answerWith(post -> post.field("Message").contains("paid") ? 503 : 404);
        webhook.subscribeTo(aws, topic, Map.of("DeliveryPolicy", """
                {"healthyRetryPolicy": {"minDelayTarget": 3000, "maxDelayTarget": 3000, "numRetries": 1}}"""));
        aws.subscribe(topic, "http", webhook.url() + "/pending", Map.of());
        webhook.await("SubscriptionConfirmation", 2);

        aws.sns().publish(call -> call.topicArn(topic).subject("Payment").message(StoredFolder.PAID));
        aws.sns().publish(call -> call.topicArn(topic).message(StoredFolder.PLACED));
        webhook.await("Notification", 2);
    }
}
