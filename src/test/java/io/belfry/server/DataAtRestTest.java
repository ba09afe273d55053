package io.belfry.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.model.SetupException;
import io.belfry.testing.Clients;
import io.belfry.testing.Folders;
import io.belfry.testing.TestServer;
import io.belfry.testing.Webhook;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.services.sqs.model.MessageAttributeValue;

class DataAtRestTest {

    @TempDir
    Path data;

    @Test
    void noMessagePasswordOrSecretIsInClear() throws IOException {
        String hidden = "hidden-" + Clients.uniqueName();
        String token;
        try (TestServer server = TestServer.start(data);
                Webhook webhook = new Webhook()) {
            Clients aws = server.clients();
            String topic = aws.createTopic("orders", Map.of("Belfry.ArchivePolicy", "{\"MessageRetentionPeriod\":1}"));
            String queue = aws.createQueueFor(topic, "name-in-clear");
            aws.subscribe(topic, "sqs", aws.arnOf(queue), Map.of());
            webhook.answerWith(post -> 404);
            aws.subscribe(
                    topic, "http", webhook.url().replace("//", "//user:" + hidden + "@") + "?key=" + hidden, Map.of());
            String sent = webhook.await("SubscriptionConfirmation", 1).get(0).field("Token");
            aws.sns().confirmSubscription(call -> call.topicArn(topic).token(sent));
            aws.sns().publish(call -> call.topicArn(topic).subject(hidden).message(hidden));
            MessageAttributeValue attribute = MessageAttributeValue.builder()
                    .dataType("String")
                    .stringValue(hidden)
                    .build();
            aws.sqs()
                    .sendMessage(
                            call -> call.queueUrl(queue).messageBody(hidden).messageAttributes(Map.of("a", attribute)));
            webhook.await("Notification", 1);
            token = sent;
        }

        // The log is not compressed, so whatever was stored in clear shows in it.
        assertThat(Files.readString(log(), ISO_8859_1)).contains("name-in-clear");
        for (Path file : Folders.filesIn(data)) {
            assertThat(Files.readString(file, ISO_8859_1))
                    .as("%s", file)
                    .doesNotContain(hidden, token, TestServer.SECRET, "PRIVATE KEY");
        }
    }

    @Test
    void aDamagedStoreIsRefusedWithOneLine() throws IOException {
        try (TestServer server = TestServer.start(data)) {
            server.clients().createQueue("jobs", Map.of());
        }
        Files.write(log(), new byte[0]);

        assertThatThrownBy(() -> TestServer.start(data).close())
                .isInstanceOf(SetupException.class)
                .hasMessageContainingAll("shard-0", "damaged");
    }

    private Path log() throws IOException {
        List<Path> logs = Folders.filesIn(data).stream()
                .filter(file -> file.toString().endsWith(".log"))
                .toList();
        assertThat(logs).hasSize(1);
        return logs.get(0);
    }
}
