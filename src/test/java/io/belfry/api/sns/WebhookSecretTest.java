package io.belfry.api.sns;

import static io.belfry.testing.Refusals.assertRefused;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.standardwebhooks.exceptions.WebhookVerificationException;
import io.belfry.testing.Configured;
import io.belfry.testing.Folders;
import io.belfry.testing.PlainHttp;
import io.belfry.testing.ServedTest;
import io.belfry.testing.TestServer;
import io.belfry.testing.Webhook;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Checks signatures with the library of the Standard Webhooks project. */
class WebhookSecretTest extends ServedTest {
    private static final String ATTRIBUTE = "Belfry.WebhookSecret";
    private static final String SECRET = secret('a', 24);
    private static final String NEXT = secret('b', 64);

    @Test
    void everyPostIsSignedAndARetryHasItsOwnTimeUnderTheSameId() throws Exception {
        try (Webhook webhook = new Webhook()) {
            String topic = newTopic();
            webhook.answerWith(post -> webhook.posts("Notification").size() == 1 ? 503 : 200);
            webhook.subscribeTo(
                    aws,
                    topic,
                    Map.of(
                            "RawMessageDelivery",
                            "true",
                            ATTRIBUTE,
                            SECRET,
                            "DeliveryPolicy",
                            json(
                                    "{'healthyRetryPolicy': {'numRetries': 1, 'minDelayTarget': 2, 'maxDelayTarget': 2}}")));
            String id = publish(topic, "Żółć 🔔\r\n");

            List<Webhook.Post> posts = webhook.await("Notification", 2);
            verify(SECRET, webhook.posts("SubscriptionConfirmation").get(0));
            for (Webhook.Post post : posts) {
                verify(SECRET, post);
                assertThat(post.body()).isEqualTo("Żółć 🔔\r\n");
                assertThat(post.headers().getFirst("webhook-id")).isEqualTo(id);
            }
            assertThat(posts)
                    .map(post -> post.headers().getFirst("webhook-timestamp"))
                    .doesNotHaveDuplicates();
            assertThatThrownBy(
                            () -> verify(SECRET, new Webhook.Post(posts.get(0).headers(), "other")))
                    .isInstanceOf(WebhookVerificationException.class);
        }
    }

    @Test
    void aSecretThatChangesInTheConfigFileReplacesTheOldOne(@TempDir Path own) throws Exception {
        try (Webhook webhook = new Webhook()) {
            String config = "topics: {t: {subscriptions: [{protocol: http, endpoint: '%s', attributes: {%s: '%s'}}]}}";
            try (TestServer first = Configured.start(own, config.formatted(webhook.url(), ATTRIBUTE, SECRET))) {
                String link =
                        webhook.await("SubscriptionConfirmation", 1).get(0).field("SubscribeURL");
                assertThat(link).startsWith(first.url());
                PlainHttp.get(link);
            }
            try (TestServer second = Configured.start(own, config.formatted(webhook.url(), ATTRIBUTE, NEXT))) {
                Configured.publish(second.clients(), "t", "m");
                verify(NEXT, webhook.await("Notification", 1).get(0));
            }
        }
    }

    @Test
    void aSecretCanBeAddedReplacedWithoutAGapAndRemoved() throws Exception {
        try (Webhook webhook = new Webhook()) {
            String topic = newTopic();
            String subscription = webhook.subscribeTo(aws, topic, RAW);
            int sent = 0;
            for (String secrets : List.of(SECRET + " " + NEXT + "\n", NEXT, "")) {
                setSubscription(subscription, ATTRIBUTE, secrets);
                publish(topic, "x");
                webhook.await("Notification", ++sent);
            }

            List<Webhook.Post> posts = webhook.posts("Notification");
            verify(SECRET, posts.get(0));
            verify(NEXT, posts.get(0));
            verify(NEXT, posts.get(1));
            assertThatThrownBy(() -> verify(SECRET, posts.get(1))).isInstanceOf(WebhookVerificationException.class);
            assertThat(posts.get(2).headers().keySet()).noneMatch(name -> name.startsWith("Webhook-"));
            assertThat(subscriptionAttributes(subscription)).doesNotContainKey(ATTRIBUTE);
        }
    }

    @Test
    void itSurvivesARestartButIsNeitherReadBackNorOnDiskInClear(@TempDir Path data) throws Exception {
        try (Webhook webhook = new Webhook()) {
            String topic;
            try (TestServer own = TestServer.start(data)) {
                topic = own.clients().createTopic("orders", Map.of());
                String subscription = webhook.subscribeTo(own.clients(), topic, Map.of(ATTRIBUTE, SECRET));
                assertThat(own.clients()
                                .sns()
                                .getSubscriptionAttributes(call -> call.subscriptionArn(subscription))
                                .attributes())
                        .containsEntry(ATTRIBUTE, "****");
                assertThat(own.clients().subscribe(topic, "http", webhook.url(), Map.of(ATTRIBUTE, SECRET)))
                        .isEqualTo(subscription);
                assertRefused(
                        "InvalidParameter",
                        "different attributes",
                        () -> own.clients().subscribe(topic, "http", webhook.url(), Map.of(ATTRIBUTE, NEXT)));
            }
            for (Path file : Folders.filesIn(data)) {
                assertThat(Files.readString(file, ISO_8859_1)).doesNotContain(SECRET.substring(6), "a".repeat(24));
            }
            try (TestServer own = TestServer.start(data)) {
                own.clients().sns().publish(call -> call.topicArn(topic).message("x"));
                verify(SECRET, webhook.await("Notification", 1).get(0));
            }
        }
    }

    @Test
    void aBadSecretIsRefusedWithoutBeingQuoted() throws IOException {
        try (Webhook webhook = new Webhook()) {
            String topic = newTopic();
            String subscription = webhook.subscribeTo(aws, topic, RAW);
            for (String bad : List.of(
                    secret('a', 23),
                    secret('a', 65),
                    SECRET.substring(6),
                    SECRET + "!",
                    "****",
                    String.join(" ", SECRET, NEXT, NEXT))) {
                assertThatThrownBy(() -> setSubscription(subscription, ATTRIBUTE, bad))
                        .hasMessageContainingAll(ATTRIBUTE, "400")
                        .hasMessageNotContaining("YWFh");
            }
            assertRefused("InvalidParameter", "Only HTTP", () -> newInbox(topic, Map.of(ATTRIBUTE, SECRET)));
        }
    }

    private static void verify(String secret, Webhook.Post post) throws Exception {
        Map<String, List<String>> headers = new HashMap<>();
        post.headers().forEach((name, values) -> headers.put(name.toLowerCase(Locale.ROOT), values));
        new com.standardwebhooks.Webhook(secret).verify(post.body(), headers);
    }

    private static String secret(char filler, int bytes) {
        return "whsec_"
                + Base64.getEncoder()
                        .encodeToString(String.valueOf(filler).repeat(bytes).getBytes(UTF_8));
    }
}
