package io.belfry.verifier;

import static io.belfry.testing.Clients.uniqueName;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpServer;
import io.belfry.model.Json;
import io.belfry.testing.PlainHttp;
import io.belfry.testing.ServedTest;
import io.belfry.testing.Webhook;
import io.belfry.verifier.EnvelopeVerifier.RejectedException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.services.sns.model.MessageAttributeValue;

class EnvelopeVerifierTest extends ServedTest {
    private static final String TEXT = "Żółć \"数\" 🔔\n\\/\t\u0001?";

    private String topic;
    private String genuine;
    private EnvelopeVerifier verifier;

    @BeforeAll
    void receiveOne() {
        topic = newTopic();
        verifier = verifierOf(topic);
        genuine = envelopeOf(topic, TEXT);
    }

    @ParameterizedTest
    @ValueSource(strings = {"1", "2"})
    void itAcceptsEveryTypeOfDelivery(String version) throws Exception {
        try (Webhook webhook = new Webhook()) {
            String own = aws.createTopic(uniqueName(), Map.of("SignatureVersion", version));
            EnvelopeVerifier checker = verifierOf(own);
            aws.subscribe(own, "http", webhook.url(), Map.of());
            var invitation = checker.verify(
                    webhook.await("SubscriptionConfirmation", 1).get(0).body());
            PlainHttp.get(invitation.subscribeUrl().orElseThrow().toString());

            MessageAttributeValue value = MessageAttributeValue.builder()
                    .dataType("String")
                    .stringValue("}\"")
                    .build();
            String id = sns.publish(call -> call.topicArn(own)
                            .subject("Grüße")
                            .message(TEXT)
                            .messageAttributes(Map.of("Message", value)))
                    .messageId();
            Webhook.Post post = webhook.await("Notification", 1).get(0);
            assertThat(checker.verify(post.body()))
                    .isEqualTo(new EnvelopeVerifier.Verified(
                            "Notification",
                            own,
                            id,
                            Instant.parse(post.field("Timestamp")),
                            TEXT,
                            Optional.of("Grüße"),
                            Optional.empty(),
                            Optional.empty()));

            PlainHttp.get(post.field("UnsubscribeURL"));
            assertThat(checker.verify(webhook.await("UnsubscribeConfirmation", 1)
                                    .get(0)
                                    .body())
                            .token())
                    .isPresent();
        }
    }

    @Test
    void whatIsNotSignedNeitherSpoilsAnEnvelopeNorComesOutOfIt() throws Exception {
        String added =
                json("{ 'Subject' : null, 'Replayed': true, 'n': [-1.5e3, {}, []], 'SubscribeURL': '/elsewhere',\r\n")
                        + genuine.substring(1).replace("/", "\\/");
        assertThat(verifier.verify(added)).isEqualTo(verifier.verify(genuine));
    }

    @ParameterizedTest
    @CsvSource({
        "Message, other, does not match",
        "MessageId, other, does not match",
        "Subject, added, does not match",
        "Timestamp, 2030-01-01T00:00:00.000Z, does not match",
        "SignatureVersion, 2, does not match",
        "SignatureVersion, 3, unknown",
        "Type, Other, unknown",
        "Type, SubscriptionConfirmation, no SubscribeURL",
        "Signature, AAAA, not valid",
        "Signature, !, not valid"
    })
    void aChangedFieldIsRejected(String name, String value, String reason) {
        assertRejected(with(genuine, name, value), reason);
    }

    @Test
    void aGenuineEnvelopeOfAnotherTopicIsRejected() {
        assertRejected(envelopeOf(newTopic(), "x"), "topic is not one");
    }

    @Test
    void linesOfAMessageCannotPassForOtherFields() {
        String sent = envelopeOf(topic, "a\nMessageId\nchosen\nSubject\nb");
        String id = Json.parse(sent).path("MessageId").asText();
        assertRejected(
                with(with(with(sent, "Message", "a"), "MessageId", "chosen"), "Subject", "b\nMessageId\n" + id),
                "line break");
    }

    @Test
    void aCertificateFromElsewhereIsNotFetched() throws IOException {
        String url = Json.parse(genuine).path("SigningCertURL").asText();
        String file = url.substring(url.lastIndexOf('/'));
        try (Webhook elsewhere = new Webhook()) {
            String authority = URI.create(elsewhere.url()).getAuthority();
            for (String other : List.of(
                    elsewhere.url() + file,
                    server.url() + "@" + authority + file,
                    server.url() + "/x/.." + file,
                    url + "?x.pem",
                    server.url() + "/health")) {
                assertRejected(with(genuine, "SigningCertURL", other), "not a certificate under");
            }
        }
    }

    @Test
    void malformedJsonIsRejected() {
        for (int length = 0; length < genuine.length(); length++) {
            assertRejected(genuine.substring(0, length), "not a JSON object");
        }
        for (String bad :
                List.of(genuine + "{}", "{\"a\":" + "[".repeat(100_000), "{\"a\":\"\\u+123\"}", "{\"a\":1,}", "[]")) {
            assertRejected(bad, "not a JSON object");
        }
        assertRejected("{\"Mess\\u0061ge\":\"other\"," + genuine.substring(1), "repeats a name");
        assertRejected(genuine.replace("\\u0001?", "\\u0001\\ud800"), "not valid Unicode");
    }

    @Test
    void anAbsentServerIsNoVerdictAndARememberedKeyNeedsNone() throws Exception {
        HttpServer proxy = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        AtomicInteger fetches = new AtomicInteger();
        proxy.createContext("/", exchange -> {
            try (exchange) {
                exchange.sendResponseHeaders(fetches.incrementAndGet() == 1 ? 503 : 200, 0);
                exchange.getResponseBody()
                        .write(PlainHttp.get(server.url() + exchange.getRequestURI())
                                .body()
                                .getBytes(UTF_8));
            }
        });
        proxy.start();
        try {
            String base = "http://127.0.0.1:" + proxy.getAddress().getPort();
            EnvelopeVerifier behindProxy = new EnvelopeVerifier(URI.create(base), Set.of(topic));
            String envelope = genuine.replace(server.url(), base);

            assertThatThrownBy(() -> behindProxy.verify(envelope)).isInstanceOf(IOException.class);
            assertThat(behindProxy.verify(envelope)).isEqualTo(behindProxy.verify(envelope));
            assertThat(fetches).hasValue(2);
        } finally {
            proxy.stop(0);
        }
    }

    @Test
    void unsafeSettingsAreRefused() {
        URI base = URI.create(server.url());
        HttpClient following = HttpClient.newBuilder()
                .followRedirects(HttpClient.Redirect.NORMAL)
                .build();
        assertThatThrownBy(() -> new EnvelopeVerifier(URI.create("http://events.example.org"), Set.of(topic)))
                .hasMessageContaining("HTTPS");
        assertThatThrownBy(() -> new EnvelopeVerifier(base, Set.of())).hasMessageContaining("topics");
        assertThatThrownBy(() -> new EnvelopeVerifier(base, Set.of(topic), following))
                .hasMessageContaining("redirects");
    }

    private EnvelopeVerifier verifierOf(String arn) {
        return new EnvelopeVerifier(URI.create(server.url() + "/"), Set.of(arn));
    }

    private String envelopeOf(String arn, String text) {
        Inbox inbox = newInbox(arn, Map.of());
        publish(arn, text);
        return takeBodies(inbox.url(), 1).get(0);
    }

    private void assertRejected(String envelope, String reason) {
        assertThatThrownBy(() -> verifier.verify(envelope))
                .isInstanceOf(RejectedException.class)
                .hasMessageContaining(reason);
    }

    private static String with(String envelope, String name, String value) {
        return Json.write(((ObjectNode) Json.parse(envelope)).put(name, value));
    }
}
