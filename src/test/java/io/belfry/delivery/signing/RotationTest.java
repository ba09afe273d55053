package io.belfry.delivery.signing;

import static io.belfry.api.admin.SigningKeyAction.LIST;
import static io.belfry.api.admin.SigningKeyAction.REVOKE;
import static io.belfry.api.admin.SigningKeyAction.ROTATE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.belfry.api.admin.SigningKeyAction;
import io.belfry.api.admin.SigningKeyAction.Listed;
import io.belfry.cli.client.ClientProfile;
import io.belfry.cli.client.Session;
import io.belfry.config.Config;
import io.belfry.config.Signing;
import io.belfry.model.Json;
import io.belfry.server.ServerOptions;
import io.belfry.testing.Clients;
import io.belfry.testing.PlainHttp;
import io.belfry.testing.TestServer;
import io.belfry.testing.Webhook;
import io.belfry.verifier.EnvelopeVerifier;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RotationTest {
    private static final String TOPIC = "arn:aws:sns:us-east-1:000000000000:orders";
    private static final SigningKeyAction.Nothing NOTHING = new SigningKeyAction.Nothing();

    @TempDir
    Path folder;

    private TestServer server;

    @AfterEach
    void stop() {
        if (server != null) {
            server.close();
        }
    }

    @Test
    void aMessageKeepsTheKeyOfItsPublishAcrossRotationAndRestart() throws Exception {
        start("shards: 2");
        Listed first = admin(LIST, NOTHING).get(0);
        publish("before");
        String sent = look().get("before");

        Listed second = admin(ROTATE, NOTHING).get(1);
        publish("after");
        start("shards: 2");

        assertThat(admin(LIST, NOTHING))
                .extracting(Listed::id, Listed::current)
                .containsExactly(tuple(first.id(), false), tuple(second.id(), true));
        Map<String, String> envelopes = look();
        assertThat(field(envelopes.get("before"), "Signature")).isEqualTo(field(sent, "Signature"));
        assertVerifies(envelopes.get("before"), first);
        assertVerifies(envelopes.get("after"), second);
    }

    @Test
    void aRevokedKeysCertificateIsGoneAndItsMessagesAreSignedAgain() throws Exception {
        start("");
        Listed first = admin(LIST, NOTHING).get(0);
        publish("before");
        String sent = look().get("before");
        assertThatThrownBy(() -> admin(REVOKE, new SigningKeyAction.Choice(first.id())))
                .hasMessageContaining("Rotate first");
        assertThatThrownBy(() -> admin(REVOKE, new SigningKeyAction.Choice("f00")))
                .hasMessageContaining("no signing key f00");
        assertThatThrownBy(() -> admin(REVOKE, new SigningKeyAction.Choice(null)))
                .hasMessageContaining("id is missing");

        Listed second = admin(ROTATE, NOTHING).get(1);
        admin(REVOKE, new SigningKeyAction.Choice(first.id()));

        assertThatThrownBy(() -> verifier().verify(sent)).hasMessageContaining("no such certificate");
        assertVerifies(look().get("before"), second);
        start("");
        assertThat(admin(LIST, NOTHING)).extracting(Listed::id).containsExactly(second.id());
    }

    @Test
    void aNewNameRotatesOnceAndCoversWaitingMessages() throws Exception {
        String name = "sns-signing.eu-south-1.amazonaws.com";
        start("");
        admin(LIST, NOTHING);
        publish("before");

        start("signing: {certificate-name: " + name + "}");
        admin(LIST, NOTHING);
        start("signing: {certificate-name: " + name + "}");

        List<Listed> keys = admin(LIST, NOTHING);
        assertThat(keys).extracting(Listed::certificateName).containsExactly(Signing.USUAL_CERTIFICATE_NAME, name);
        assertVerifies(look().get("before"), keys.get(1));
        assertThat(certificate(keys.get(0)).getSubjectX500Principal().getName())
                .isEqualTo("CN=" + Signing.USUAL_CERTIFICATE_NAME);
        assertThat(certificate(keys.get(1)).getSubjectX500Principal().getName()).isEqualTo("CN=" + name);
        assertThat(certificate(keys.get(1)).getSubjectAlternativeNames()).containsExactly(List.of(2, name));
    }

    @ParameterizedTest
    @ValueSource(strings = {"'a, O=b'", "https://sns.example.org", "a..b", "''"})
    void aNameThatIsNoDnsNameIsRefused(String name) {
        assertThatThrownBy(() -> start("signing: {certificate-name: " + name + "}"))
                .hasMessageContaining("signing.certificate-name: expected a DNS name");
    }

    @Test
    void envelopesLinksCanHaveABaseOfTheirOwn() throws IOException {
        start("signing: {link-base-url: 'https://links.example.org/'}");
        publish("x");
        try (Webhook webhook = new Webhook()) {
            webhook.subscribeTo(server.clients(), TOPIC, Map.of());
            assertThat(webhook.posts("SubscriptionConfirmation").get(0).field("SubscribeURL"))
                    .startsWith("https://links.example.org/?Action=Confirm");
        }
        String envelope = look().get("x");
        assertThat(field(envelope, "UnsubscribeURL")).startsWith("https://links.example.org/?Action=Unsubscribe");
        assertThat(field(envelope, "SigningCertURL")).startsWith(server.url());
    }

    @Test
    void anotherAccountCannotRotate() {
        server = TestServer.start(folder, ServerOptions.Mode.DEV, Config.DEFAULT);
        assertThatThrownBy(() -> admin("111111111111", ROTATE, NOTHING)).hasMessageContaining("whole server");
        assertThat(admin(LIST, NOTHING)).hasSize(1);
    }

    private void start(String yaml) throws IOException {
        stop();
        server = TestServer.configured(folder, yaml);
        Clients aws = server.clients();
        aws.subscribe(
                aws.createTopic("orders", Map.of()), "sqs", aws.arnOf(aws.createQueueFor(TOPIC, "billing")), Map.of());
    }

    private void publish(String text) {
        server.clients().sns().publish(call -> call.topicArn(TOPIC).message(text));
    }

    /** The queue's envelopes by their message, left in the queue. */
    private Map<String, String> look() {
        return server
                .clients()
                .sqs()
                .receiveMessage(call -> call.queueUrl(server.url() + "/000000000000/billing")
                        .maxNumberOfMessages(10)
                        .visibilityTimeout(0)
                        .waitTimeSeconds(10))
                .messages()
                .stream()
                .collect(Collectors.toMap(message -> field(message.body(), "Message"), message -> message.body()));
    }

    private void assertVerifies(String envelope, Listed key) throws Exception {
        assertThat(field(envelope, "SigningCertURL")).endsWith(key.id() + ".pem");
        assertThat(verifier().verify(envelope).message()).isEqualTo(field(envelope, "Message"));
    }

    private EnvelopeVerifier verifier() {
        return new EnvelopeVerifier(URI.create(server.url()), Set.of(TOPIC));
    }

    private <Q> List<Listed> admin(SigningKeyAction<Q> action, Q request) {
        return admin(TestServer.KEY_ID, action, request);
    }

    private <Q> List<Listed> admin(String keyId, SigningKeyAction<Q> action, Q request) {
        Map<String, String> environment = Map.of(
                "HOME", folder.toString(), "AWS_ACCESS_KEY_ID", keyId, "AWS_SECRET_ACCESS_KEY", TestServer.SECRET);
        try (Session session = new Session(ClientProfile.find(server.url(), null, environment::get))) {
            return session.admin(action.operation(), request).keys();
        }
    }

    private static X509Certificate certificate(Listed key) throws GeneralSecurityException {
        byte[] pem = PlainHttp.get(key.certificateUrl()).body().getBytes(UTF_8);
        return (X509Certificate)
                CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(pem));
    }

    private static String field(String envelope, String name) {
        return Json.parse(envelope).path(name).asText();
    }
}
