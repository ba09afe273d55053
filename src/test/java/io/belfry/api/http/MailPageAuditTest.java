package io.belfry.api.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.common.model.Arn;
import io.belfry.delivery.Links;
import io.belfry.testing.PlainHttp;
import io.belfry.testing.TestServer;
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
            Arn subscription = Arn.parse(server.clients().subscribe(topic, "sms", "+15555550100", Map.of()));
            String page = new Links(server.url(), server.url(), server.url()).unsubscribePage(subscription);

            assertThat(PlainHttp.send("POST", page, Map.of(), "").body()).contains("You are unsubscribed");
        }

        assertThat(Files.readAllLines(data.resolve("audit-changes.jsonl")))
                .filteredOn(line -> line.contains("SNS:Unsubscribe"))
                .singleElement()
                .asString()
                .contains(topic);
    }
}
