package io.belfry.api.sns;

import static io.belfry.testing.Clients.uniqueName;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.belfry.config.Config;
import io.belfry.model.Json;
import io.belfry.testing.Clients;
import io.belfry.testing.PlainHttp;
import io.belfry.testing.ServedTest;
import io.belfry.testing.TestServer;
import io.belfry.testing.Webhook;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.Signature;
import java.security.cert.CertificateFactory;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Verifies envelopes as a receiver does: from their own fields and the certificate that they link to. */
class SignedEnvelopeTest extends ServedTest {
    private static final List<String> SIGNED_FIELDS =
            List.of("Message", "MessageId", "Subject", "SubscribeURL", "Timestamp", "Token", "TopicArn", "Type");

    @ParameterizedTest
    @CsvSource({"1, SHA1withRSA", "2, SHA256withRSA"})
    void eachProtocolGetsItsOwnTextUnderAValidSignature(String version, String algorithm)
            throws IOException, GeneralSecurityException {
        try (Webhook webhook = new Webhook()) {
            String topic = aws.createTopic(uniqueName(), Map.of("SignatureVersion", version));
            Inbox inbox = newInbox(topic, Map.of());
            webhook.subscribeTo(aws, topic, Map.of());
            String forQueues = "Żółć \"数\" 🔔\n\\";
            String texts = Json.write(Json.object()
                    .put("default", "für alle")
                    .put("sqs", forQueues)
                    .put("https", "unused"));

            sns.publish(call -> call.topicArn(topic)
                    .subject("Grüße")
                    .messageStructure("json")
                    .message(texts));

            JsonNode queued = takeEnvelope(inbox.url());
            JsonNode posted = Json.parse(webhook.await("Notification", 1).get(0).body());
            JsonNode confirmation =
                    Json.parse(webhook.posts("SubscriptionConfirmation").get(0).body());
            assertThat(queued.path("Message").asText()).isEqualTo(forQueues);
            assertThat(posted.path("Message").asText()).isEqualTo("für alle");
            assertThat(posted.path("Subject").asText()).isEqualTo("Grüße");
            for (JsonNode envelope : List.of(queued, posted, confirmation)) {
                assertThat(envelope.path("SignatureVersion").asText()).isEqualTo(version);
                assertThat(verifies(envelope, algorithm)).as("%s", envelope).isTrue();
            }
            assertThat(verifies(((ObjectNode) posted).put("Message", forQueues), algorithm))
                    .isFalse();
        }
    }

    @Test
    void aTopicCanLeaveTheSignatureOffForQueuesAlone() throws IOException, GeneralSecurityException {
        try (Webhook webhook = new Webhook()) {
            String topic = aws.createTopic(uniqueName(), Map.of("Belfry.SignQueueEnvelopes", "false"));
            Inbox inbox = newInbox(topic, Map.of());
            webhook.subscribeTo(aws, topic, Map.of());

            publish(topic, "x");

            assertThat(takeEnvelope(inbox.url()).fieldNames())
                    .toIterable()
                    .containsExactly("Type", "MessageId", "TopicArn", "Message", "Timestamp", "UnsubscribeURL");
            assertThat(verifies(
                            Json.parse(webhook.await("Notification", 1).get(0).body()), "SHA1withRSA"))
                    .isTrue();
        }
    }

    @Test
    void theOperatorCanChooseTheCertificatesUrl(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(
                folder.resolve("belfry.yaml"), "signing: {certificate-base-url: 'https://sns.example.org'}");
        try (TestServer own =
                TestServer.start(folder.resolve("data"), mode(), Config.load(file, TestServer.ENVIRONMENT::get))) {
            Clients clients = own.clients();
            String topic = clients.createTopic("orders", Map.of());
            String queue = clients.createQueueFor(topic, "billing");
            clients.subscribe(topic, "sqs", clients.arnOf(queue), Map.of());

            clients.sns().publish(call -> call.topicArn(topic).message("x"));

            assertThat(Json.parse(clients.take(queue, 1).get(0).body())
                            .path("SigningCertURL")
                            .asText())
                    .matches("https://sns\\.example\\.org/SimpleNotificationService-\\p{XDigit}{32}\\.pem");
        }
    }

    private static boolean verifies(JsonNode envelope, String algorithm) throws GeneralSecurityException {
        byte[] pem =
                PlainHttp.get(envelope.path("SigningCertURL").asText()).body().getBytes(UTF_8);
        Signature signature = Signature.getInstance(algorithm);
        signature.initVerify(
                CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(pem)));
        for (String field : SIGNED_FIELDS) {
            if (envelope.has(field)) {
                signature.update((field + "\n" + envelope.get(field).asText() + "\n").getBytes(UTF_8));
            }
        }
        return signature.verify(
                Base64.getDecoder().decode(envelope.path("Signature").asText()));
    }
}
