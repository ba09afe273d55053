package io.belfry.delivery.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.config.Config;
import io.belfry.server.ServerOptions;
import io.belfry.testing.Clients;
import io.belfry.testing.TestServer;
import io.belfry.testing.Webhook;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HangingSubscriberTest {
    /** More than one subscription may have under way, so that the hanging one also has a backlog. */
    private static final int MESSAGES = 300;

    @Test
    void theOthersGetEverythingBeforeItHasAnsweredOrTimedOutOnce(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("belfry.yaml"), "delivery: {timeout-seconds: 300}");
        CompletableFuture<Integer> status = new CompletableFuture<>();
        try (Webhook hanging = new Webhook();
                Webhook healthy = new Webhook();
                TestServer server = TestServer.start(
                        folder.resolve("data"), ServerOptions.Mode.PRODUCTION, Config.load(file, name -> null))) {
            Clients aws = server.clients();
            String topic = aws.createTopic("orders", Map.of());
            String queue = aws.createQueueFor(topic, "billing");
            hanging.answerWith(post -> status.join());
            hanging.subscribeTo(aws, topic, Map.of());
            healthy.subscribeTo(aws, topic, Map.of());
            aws.subscribe(topic, "sqs", aws.arnOf(queue), Map.of());

            try {
                for (int i = 0; i < MESSAGES; i++) {
                    aws.sns().publish(call -> call.topicArn(topic).message("order"));
                }
                assertThat(aws.take(queue, MESSAGES)).hasSize(MESSAGES);
                assertThat(healthy.await("Notification", MESSAGES)).hasSize(MESSAGES);
                assertThat(hanging.await("Notification", 1)).hasSizeLessThan(MESSAGES);
            } finally {
                status.complete(200);
            }

            assertThat(hanging.await("Notification", MESSAGES))
                    .extracting(post -> post.field("MessageId"))
                    .doesNotHaveDuplicates();
        }
    }
}
