package io.belfry.api.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.delivery.Links;
import io.belfry.testing.PlainHttp;
import io.belfry.testing.TestServer;
import io.belfry.testing.Webhook;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MailPageAuditTest {
    @TempDir
    Path data;

    @Test
    void theUnsubscribeButtonIsAuditedAsTheCallIs() throws IOException {
        String topic;
        try (TestServer server = TestServer.start(data)) {
            topic = server.clients().createTopic("news", Map.of());
            String page;
            try (Webhook webhook = new Webhook()) {
                webhook.subscribeTo(server.clients(), topic, Map.of());
                server.clients().sns().publish(call -> call.topicArn(topic).message("m"));
                page = webhook.await("Notification", 1)
                        .get(0)
                        .field("UnsubscribeURL")
                        .replace("/?" + Links.UNSUBSCRIBE_QUERY, Links.UNSUBSCRIBE_PAGE + "?");
            }

            assertThat(PlainHttp.send("POST", page, Map.of(), "").body()).contains("You are unsubscribed");
        }

        assertThat(Files.readAllLines(data.resolve("audit-changes.jsonl")))
                .filteredOn(line -> line.contains("SNS:Unsubscribe"))
                .singleElement()
                .asString()
                .contains(topic);
    }
}
