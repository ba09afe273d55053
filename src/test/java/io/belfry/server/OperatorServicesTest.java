package io.belfry.server;

import static io.belfry.testing.AccessKeyClient.allow;
import static io.belfry.testing.AccessKeyClient.deny;
import static io.belfry.testing.Clients.uniqueName;
import static io.belfry.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.belfry.api.admin.InboxQuery;
import io.belfry.api.admin.ListInbox;
import io.belfry.api.admin.ListUndelivered;
import io.belfry.api.admin.StartRedrive;
import io.belfry.broker.kms.StandInKms;
import io.belfry.testing.AccessKeyClient;
import io.belfry.testing.Clients;
import io.belfry.testing.TestServer;
import io.belfry.testing.providers.HttpStandIn;
import io.belfry.testing.providers.ProvidedTest;
import io.belfry.testing.providers.ScriptedRelay;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.services.sqs.model.Message;
import software.amazon.awssdk.services.sqs.model.SqsException;

/** The outside KMS, the SMS provider and the mail relay serve the default account, and those that are listed. */
class OperatorServicesTest extends ProvidedTest {
    private static final String GUEST = "111111111111";
    private static final String LISTED = "accounts: ['" + GUEST + "']";

    private StandInKms kms;
    private HttpStandIn twilio;
    private ScriptedRelay relay;
    private String yaml;

    @Override
    protected String config() throws IOException {
        kms = closedLater(new StandInKms());
        twilio = closedLater(new HttpStandIn(null));
        relay = closedLater(new ScriptedRelay(null, false));
        yaml = yaml("");
        return yaml;
    }

    @BeforeEach
    void listNobody() throws IOException {
        list("");
    }

    @Test
    void anotherAccountCannotNameAnOutsideKey() {
        try (Clients guest = guest().clients()) {
            for (String key : List.of(
                    "alias/real",
                    "real",
                    "arn:aws:kms:eu-west-1:222222222222:key/alias/real",
                    "arn:aws:kms:us-east-1:222222222222:alias/real")) {
                String queue = guest.createQueue(uniqueName(), Map.of("KmsMasterKeyId", key));
                String topic = guest.createTopic(uniqueName(), Map.of("KmsMasterKeyId", key));
                assertRefused("KMS.AccessDeniedException", "kms.accounts", () -> send(guest, queue));
                assertRefused("KMSAccessDenied", "kms.accounts", () -> publish(guest, topic));
            }
        }
    }

    @Test
    void aUsersDenyHoldsForAnOutsideKey() {
        String queue = aws.createQueue(uniqueName(), Map.of("KmsMasterKeyId", "alias/real"));
        AccessKeyClient root = AccessKeyClient.rootOf(server);
        try (Clients plain = root.newUser(uniqueName(), allow("sqs:*", "*")).clients();
                Clients denied = root.newUser(uniqueName(), allow("sqs:*", "*"), deny("kms:*", "*"))
                        .clients()) {
            send(plain, queue);
            assertRefused("KMS.AccessDeniedException", "explicit deny", () -> send(denied, queue));
            assertRefused(
                    "KMS.AccessDeniedException",
                    "explicit deny",
                    () -> denied.sqs().receiveMessage(call -> call.queueUrl(queue)));
            assertThat(plain.take(queue, 1)).hasSize(1);
        }
    }

    @Test
    void anotherAccountCannotTextOrMail() {
        String shared = newTopic();
        sns.addPermission(
                call -> call.topicArn(shared).label("g").awsAccountIds(GUEST).actionNames("Subscribe"));
        int texts = twilio.count();
        try (Clients guest = guest().clients()) {
            String number = newNumber();
            assertRefused(
                    "AuthorizationError",
                    "sms.accounts",
                    () -> guest.sns().publish(call -> call.phoneNumber(number).message("x")));
            assertRefused(
                    "AuthorizationError",
                    "sms.accounts",
                    () -> guest.sns().createSMSSandboxPhoneNumber(call -> call.phoneNumber(number)));
            for (String topic : List.of(guest.createTopic(uniqueName(), Map.of()), shared)) {
                assertRefused(
                        "AuthorizationError", "sms.accounts", () -> guest.subscribe(topic, "sms", number, Map.of()));
                for (String protocol : List.of("email", "email-json")) {
                    assertRefused(
                            "AuthorizationError",
                            "email.accounts",
                            () -> guest.subscribe(topic, protocol, "a@example.org", Map.of()));
                }
            }
            assertThat(guest.sns().listOriginationNumbers(call -> {}).phoneNumbers())
                    .isEmpty();
        }
        assertThat(twilio.count()).isEqualTo(texts);
    }

    @Test
    void anAccountThatIsNoLongerListedLosesNoMessage() throws IOException {
        list(LISTED);
        String name = uniqueName();
        String number = newNumber();
        String topic;
        try (Clients guest = guest().clients()) {
            topic = guest.createTopic(name, Map.of());
            String queue = guest.createQueue(
                    name, Map.of("KmsMasterKeyId", "alias/real", "Policy", Clients.policyAdmitting(topic)));
            send(guest, queue);
            guest.subscribe(topic, "sqs", guest.arnOf(queue), RAW);
            guest.subscribe(topic, "sms", number, Map.of());
            guest.subscribe(guest.createTopic(uniqueName(), Map.of()), "email", "a@example.org", Map.of());
            eventually(relay::taken, mails -> mails > 0);
        }

        list("");
        List<ListUndelivered.Undelivered> kept;
        try (Clients guest = guest().clients()) {
            // Just after a start, the message's key may still be on its way, which gives an error that SDKs retry.
            assertThat(await().ignoreExceptionsMatching(
                                    fault -> fault instanceof SqsException refusal && refusal.statusCode() == 503)
                            .until(() -> guest.take(name, 1), taken -> true))
                    .extracting(Message::body)
                    .containsExactly("sent");
            publish(guest, topic);
            kept = eventually(
                    () -> guest().admin(
                                    ListUndelivered.OPERATION,
                                    new ListUndelivered.Request(topic, null, false, null, null))
                            .deliveries(),
                    all -> all.size() == 2);
            assertThat(kept.toString()).contains("kms.accounts", "sms.accounts");
        }

        list(LISTED);
        for (ListUndelivered.Undelivered each : kept) {
            guest().admin(
                            StartRedrive.OPERATION,
                            new StartRedrive.Request(each.subscriptionArn(), null, null, null, null, false));
        }
        try (Clients guest = guest().clients()) {
            assertThat(guest.take(name, 1)).extracting(Message::body).containsExactly("published");
        }
        assertThat(twilio.awaitRequest(number.substring(1)).form()).containsEntry("Body", "published");
    }

    @Test
    void theDevelopmentInboxIsOpenToEveryAccount(@TempDir Path home) throws IOException {
        try (TestServer dev = TestServer.configured(home, ServerOptions.Mode.DEV, "shards: 1")) {
            AccessKeyClient key = new AccessKeyClient(dev.url(), GUEST, "any");
            try (Clients guest = key.clients()) {
                guest.sns().publish(call -> call.phoneNumber(newNumber()).message("x"));
                guest.subscribe(guest.createTopic("t", Map.of()), "email", "a@example.org", Map.of());
            }
            assertThat(eventually(
                            () -> key.admin(ListInbox.OPERATION, new InboxQuery(null, null, null))
                                    .items(),
                            items -> items.size() == 2))
                    .hasSize(2);
        }
    }

    private void list(String accounts) throws IOException {
        if (!yaml.equals(yaml(accounts))) {
            yaml = yaml(accounts);
            restartWith(yaml);
        }
    }

    private String yaml(String accounts) {
        return """
                accounts:
                  "111111111111":
                    root-keys: [{id: guest, secret: guest-secret}]
                kms:
                  endpoint: %2$s
                  refresh-seconds: 3600
                  %1$s
                sms:
                  from: "+12025550100"
                  twilio: {endpoint: "%3$s", account-sid: AC123, auth-token: token}
                  %1$s
                email:
                  smtp: smtp://127.0.0.1:%4$d
                  from: events@example.org
                  %1$s
                """.formatted(accounts, kms.url(), twilio.url(), relay.port());
    }

    private AccessKeyClient guest() {
        return new AccessKeyClient(server.url(), "guest", "guest-secret");
    }

    private static void send(Clients clients, String queue) {
        clients.sqs().sendMessage(call -> call.queueUrl(queue).messageBody("sent"));
    }

    private static void publish(Clients clients, String topic) {
        clients.sns().publish(call -> call.topicArn(topic).message("published"));
    }
}
