package io.belfry.api;

import static io.belfry.testing.Clients.uniqueName;
import static io.belfry.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import com.fasterxml.jackson.databind.JsonNode;
import io.belfry.model.Json;
import io.belfry.server.ServerOptions;
import io.belfry.testing.Clients;
import io.belfry.testing.ServedTest;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import software.amazon.awssdk.services.sqs.model.Message;

/** Under {@code --dev} a key id of twelve digits selects that account. */
class AccountsTest extends ServedTest {
    private static final String PARTNER = "111111111111";

    private Clients partner;

    @Override
    protected ServerOptions.Mode mode() {
        return ServerOptions.Mode.DEV;
    }

    @BeforeAll
    void openPartner() {
        partner = new Clients(server.url(), PARTNER, "any", "us-east-1");
    }

    @AfterAll
    void closePartner() {
        partner.close();
    }

    @ParameterizedTest
    @CsvSource({"222222222222, us-east-1, aws", "000000000000, eu-west-1, aws", "000000000000, cn-north-1, aws-cn"})
    void eachAccountAndRegionHasItsOwnNames(String account, String region, String partition) {
        String name = uniqueName();
        send(aws.createQueue(name, Map.of()), "here");
        aws.createTopic(name, Map.of());
        try (Clients elsewhere = new Clients(server.url(), account, "any", region)) {
            assertThat(elsewhere.sqs().listQueues().queueUrls()).isEmpty();
            assertThat(elsewhere.sns().listTopics().topics()).isEmpty();

            String queue = elsewhere.createQueue(name, Map.of());

            assertThat(elsewhere.arnOf(queue))
                    .isEqualTo(String.join(":", "arn", partition, "sqs", region, account, name));
            assertThat(elsewhere
                            .sqs()
                            .receiveMessage(call -> call.queueUrl(queue))
                            .messages())
                    .isEmpty();
        }
    }

    @Test
    void aQueuesPermissionAdmitsAnotherAccountToThatActionUntilItIsRemoved() {
        String queue = newQueue();
        ThrowingCallable sending =
                () -> partner.sqs().sendMessage(call -> call.queueUrl(queue).messageBody("x"));
        assertRefused("AccessDenied", "sqs:SendMessage", sending);

        sqs.addPermission(call ->
                call.queueUrl(queue).label("partner").awsAccountIds(PARTNER).actions("SendMessage"));
        assertThatCode(sending).doesNotThrowAnyException();
        assertRefused("AccessDenied", "sqs:ReceiveMessage", () -> partner.take(queue, 1));
        assertThat(aws.take(queue, 1).get(0).attributesAsStrings()).containsEntry("SenderId", PARTNER);

        sqs.removePermission(call -> call.queueUrl(queue).label("partner"));
        assertRefused("AccessDenied", "sqs:SendMessage", sending);
    }

    @Test
    void noPolicyLetsAnotherAccountAdministerAQueue() {
        String queue = newQueue();
        sqs.addPermission(
                call -> call.queueUrl(queue).label("all").awsAccountIds(PARTNER).actions("*"));

        assertThat(partner.sqs()
                        .getQueueUrl(call -> call.queueName(nameOf(queue)).queueOwnerAWSAccountId("000000000000"))
                        .queueUrl())
                .isEqualTo(queue);
        assertRefused("AccessDenied", "sqs:DeleteQueue", () -> partner.sqs().deleteQueue(call -> call.queueUrl(queue)));
        assertRefused(
                "AccessDenied",
                "sqs:SetQueueAttributes",
                () -> partner.sqs()
                        .setQueueAttributes(call -> call.queueUrl(queue).attributesWithStrings(Map.of("Policy", ""))));
    }

    @Test
    void aDenyBindsTheOwnerWhoCanStillMendThePolicy() {
        String queue = aws.createQueue(
                uniqueName(),
                Map.of(
                        "Policy",
                        json("{'Statement':{'Effect':'Deny','Principal':'*','Action':'sqs:*','Resource':'*'}}")));
        assertRefused("AccessDenied", "sqs:SendMessage", () -> send(queue, "denied"));

        setQueue(queue, Map.of("Policy", ""));
        send(queue, "mended");

        assertThat(takeBodies(queue, 1)).containsExactly("mended");
    }

    @Test
    void aTopicsPermissionLetsAnotherAccountSubscribeItsOwnQueueAndPublish() {
        String topic = newTopic();
        String queue = partner.createQueueFor(topic, uniqueName());
        assertRefused(
                "AuthorizationError",
                "SNS:Subscribe",
                () -> partner.subscribe(topic, "sqs", partner.arnOf(queue), RAW));

        sns.addPermission(call ->
                call.topicArn(topic).label("partner").awsAccountIds(PARTNER).actionNames("Subscribe", "Publish"));
        String subscription = partner.subscribe(topic, "sqs", partner.arnOf(queue), RAW);
        partner.sns().publish(call -> call.topicArn(topic).message("shared"));

        assertThat(partner.take(queue, 1)).extracting(Message::body).containsExactly("shared");
        assertThat(partner.sns().listSubscriptions().subscriptions())
                .extracting(row -> row.subscriptionArn())
                .containsExactly(subscription);
        sns.removePermission(call -> call.topicArn(topic).label("partner"));
        assertRefused(
                "AuthorizationError",
                "SNS:Publish",
                () -> partner.sns().publish(call -> call.topicArn(topic).message("x")));
    }

    @Test
    void anotherAccountsQueueGetsAConfirmationAndNothingElseUntilItConfirms() {
        String topic = newTopic();
        String queue = partner.createQueueFor(topic, uniqueName());
        String subscription = aws.subscribe(topic, "sqs", partner.arnOf(queue), RAW);
        publish(topic, "too early");
        assertThat(subscriptionAttributes(subscription)).containsEntry("PendingConfirmation", "true");
        assertRefused(
                "AuthorizationError",
                "Only the owner",
                () -> partner.sns().getSubscriptionAttributes(call -> call.subscriptionArn(subscription)));

        JsonNode confirmation = Json.parse(partner.take(queue, 1).get(0).body());
        assertThat(confirmation.path("Type").asText()).isEqualTo("SubscriptionConfirmation");
        partner.sns()
                .confirmSubscription(call ->
                        call.topicArn(topic).token(confirmation.path("Token").asText()));
        publish(topic, "confirmed");

        assertThat(partner.take(queue, 1)).extracting(Message::body).containsExactly("confirmed");
    }
}
