package io.belfry.api;

import static io.belfry.testing.AccessKeyClient.allow;
import static io.belfry.testing.AccessKeyClient.deny;
import static io.belfry.testing.Admin.eventually;
import static io.belfry.testing.Clients.uniqueName;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.api.admin.GetRedrive;
import io.belfry.api.admin.ListUndelivered;
import io.belfry.api.admin.PutUserPolicies;
import io.belfry.api.admin.RevokeAccessKey;
import io.belfry.api.admin.StartRedrive;
import io.belfry.broker.redrive.Order;
import io.belfry.broker.redrive.Redrive;
import io.belfry.broker.resend.ResendProgress;
import io.belfry.model.Caller;
import io.belfry.testing.AccessKeyClient;
import io.belfry.testing.Clients;
import io.belfry.testing.ServedTest;
import io.belfry.testing.TestServer;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.services.kms.KmsClient;
import software.amazon.awssdk.services.sqs.model.ListMessageMoveTasksResultEntry;

/** A move task, a redrive or a replay does only what its caller may do, at the time when each message moves. */
class ResendPermissionsTest extends ServedTest {
    private static final String ALL = allow("*", "*");
    private static final String NO_KMS = deny("kms:*", "*");
    private static final String FROM_THE_START =
            json("{'PointType':'Timestamp','StartingPoint':'2020-01-01T00:00:00Z'}");

    private String key;
    private String userName;

    @Override
    protected int shards() {
        return 2;
    }

    @BeforeAll
    void createKey() {
        String policy = AccessKeyClient.policy(
                "{'Effect':'Allow','Principal':{'AWS':'arn:aws:iam::000000000000:root'},'Action':'kms:*','Resource':'*'}",
                "{'Effect':'Allow','Principal':{'Service':'sns.amazonaws.com'},'Action':'kms:*','Resource':'*'}");
        try (KmsClient kms = Clients.build(
                KmsClient.builder(), server.url(), TestServer.KEY_ID, TestServer.SECRET, Caller.DEFAULT_REGION)) {
            key = kms.createKey(call -> call.policy(policy)).keyMetadata().arn();
        }
    }

    @BeforeEach
    void nameUser() {
        userName = uniqueName();
    }

    @ParameterizedTest
    @ValueSource(strings = {"its key is cleared", "it is gone"})
    void aMoveTaskJudgesTheKeyOfTheMessageAndNotOfItsQueue(String fateOfSource) {
        String dead = newQueue();
        feederOf(dead, "");
        String source = feederOf(dead, key);
        deadLetter(source, dead, "secret");
        if (fateOfSource.equals("it is gone")) {
            sqs.deleteQueue(call -> call.queueUrl(source));
        } else {
            setQueue(source, Map.of("KmsMasterKeyId", ""));
        }
        String own = newQueue();
        AccessKeyClient user = newUser(ALL, NO_KMS);

        startMove(user, dead, own, null);

        assertThat(endOfMove(dead).failureReason()).isEqualTo("KMS.AccessDeniedException");
        assertThat(receive(own)).isEmpty();

        setPolicy(ALL);
        startMove(user, dead, own, null);
        assertThat(takeBodies(own, 1)).containsExactly("secret");
    }

    @Test
    void aMoveTaskGoesOnAsItsCallerAfterARestart() throws Exception {
        String dead = newQueue();
        feederOf(dead, "");
        List.of("a", "b", "c").forEach(text -> send(dead, text));
        String source = feederOf(dead, key);
        deadLetter(source, dead, "secret");
        sqs.deleteQueue(call -> call.queueUrl(source));
        String own = newQueue();

        startMove(newUser(ALL, NO_KMS), dead, own, 1);
        server.close();
        serve(config());

        ListMessageMoveTasksResultEntry task = endOfMove(dead);
        assertThat(task.failureReason()).isEqualTo("KMS.AccessDeniedException");
        assertThat(task.approximateNumberOfMessagesMoved()).isEqualTo(3);
        assertThat(takeBodies(own, 3)).containsExactlyInAnyOrder("a", "b", "c");
        assertThat(takeBodies(dead, 1)).containsExactly("secret");
    }

    @Test
    void aMoveTaskReturnsNothingToAQueueThatItsCallerMayNotSendTo() {
        String dead = newQueue();
        feederOf(dead, "");
        String former = feederOf(dead, "");
        deadLetter(former, dead, "m");
        setQueue(former, Map.of("RedrivePolicy", ""));

        startMove(newUser(ALL, deny("sqs:SendMessage", aws.arnOf(former))), dead, null, null);

        assertThat(endOfMove(dead).failureReason()).isEqualTo("AccessDenied");
        assertThat(takeBodies(dead, 1)).containsExactly("m");
    }

    @ParameterizedTest
    @ValueSource(strings = {"the access key", "sqs:ReceiveMessage", "sqs:SendMessage", "kms:GenerateDataKey"})
    void aMoveTaskStopsWhenItsCallerLoses(String lost) {
        String dead = newQueue();
        String destination = feederOf(dead, key);
        IntStream.range(0, 70).forEach(i -> send(dead, "m"));
        AccessKeyClient user = newUser(ALL);
        startMove(user, dead, destination, 1);

        takeAway(user, lost);

        assertThat(endOfMove(dead).status()).isEqualTo("FAILED");
    }

    @ParameterizedTest
    @EnumSource
    void aRedriveJudgesTheKeyAsItsCaller(Order.Source source) {
        String topic = archivedTopic(key);
        Inbox inbox = inboxThatMissed(topic, source, 1);
        // A dead letter in a queue without a key is stored in plain, so the key that its topic has now is judged.
        if (source != Order.Source.DEAD_LETTER_QUEUE) {
            setTopic(topic, "KmsMasterKeyId", "");
        }
        AccessKeyClient user = newUser(ALL, NO_KMS);

        for (boolean toTopic : List.of(false, true)) {
            startRedrive(user, inbox, source, null, toTopic);
            Redrive refused = endOfRedrive(inbox);
            assertThat(refused.state()).isEqualTo(ResendProgress.State.STOPPED);
            assertThat(refused.problem()).contains(userName, "kms:Decrypt");
        }
        assertThat(receive(inbox.url())).isEmpty();

        setPolicy(ALL);
        startRedrive(user, inbox, source, null, false);
        assertThat(takeBodies(inbox.url(), 1)).containsExactly("secret");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "the access key",
                "belfry:StartRedrive",
                "sns:SetSubscriptionAttributes",
                "sqs:DeleteMessage",
                "kms:Decrypt"
            })
    void aRedriveStopsWhenItsCallerLoses(String lost) {
        Inbox inbox = inboxThatMissed(archivedTopic(key), Order.Source.DEAD_LETTER_QUEUE, 70);
        AccessKeyClient user = newUser(ALL);
        startRedrive(user, inbox, Order.Source.DEAD_LETTER_QUEUE, 1, false);

        takeAway(user, lost);

        Redrive redrive = endOfRedrive(inbox);
        assertThat(redrive.state()).isEqualTo(ResendProgress.State.STOPPED);
        assertThat(redrive.problem()).containsIgnoringCase(lost);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theReplayCommandGivesNoArchiveToAUserWhoMayNoLongerSubscribe(boolean toTopic) {
        String topic = archivedTopic("");
        publish(topic, "secret");
        String queue = aws.createQueueFor(topic, uniqueName());
        AccessKeyClient user = newUser(ALL);
        String subscription;
        try (Clients as = user.clients()) {
            subscription = as.subscribe(topic, "sqs", aws.arnOf(queue), RAW);
        }
        takeAway(user, "sns:Subscribe");

        var replay = new StartRedrive.Request(subscription, Order.Source.ARCHIVE, null, null, null, toTopic);
        assertThat(user.tryAdmin(StartRedrive.OPERATION, replay).body()).contains("AccessDenied", "SNS:Subscribe");
        assertThat(receive(queue)).isEmpty();
    }

    @Test
    void theReplayCommandStopsWhenItsCallerMayNoLongerSubscribe() {
        Inbox inbox = inboxThatMissed(archivedTopic(""), Order.Source.ARCHIVE, 20);
        AccessKeyClient user = newUser(ALL);
        startRedrive(user, inbox, Order.Source.ARCHIVE, 1, false);

        takeAway(user, "sns:Subscribe");

        assertThat(endOfRedrive(inbox).problem()).contains("SNS:Subscribe");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aReplayPolicyJudgesTheKeyAsItsCaller(boolean givenToSubscribe) {
        String topic = archivedTopic(key);
        publish(topic, "secret");
        setTopic(topic, "KmsMasterKeyId", "");
        String queue = aws.createQueueFor(topic, uniqueName());
        AccessKeyClient user = newUser(ALL, NO_KMS);

        String subscription;
        try (Clients as = user.clients()) {
            subscription = as.subscribe(
                    topic,
                    "sqs",
                    aws.arnOf(queue),
                    givenToSubscribe ? Map.of("ReplayPolicy", FROM_THE_START) : Map.of());
        }
        if (!givenToSubscribe) {
            setReplayPolicy(user, subscription, FROM_THE_START);
        }

        assertThat(endOfReplay(subscription)).isEqualTo("Failed");
        assertThat(receive(queue)).isEmpty();

        setPolicy(ALL);
        setReplayPolicy(user, subscription, FROM_THE_START);
        assertThat(takeEnvelope(queue).path("Message").asText()).isEqualTo("secret");
    }

    @ParameterizedTest
    @ValueSource(strings = {"the access key", "sns:*"})
    void aReplayPolicyFailsWhenItsCallerLoses(String lost) {
        Inbox inbox = newInbox(archivedTopic(""), RAW);
        AccessKeyClient user = newUser(ALL);
        String untilTomorrow = json("{'PointType':'Timestamp','StartingPoint':'2020-01-01T00:00:00Z','EndingPoint':'"
                + Instant.now().plusSeconds(86_400) + "'}");
        setReplayPolicy(user, inbox.subscription(), untilTomorrow);

        takeAway(user, lost);

        assertThat(endOfReplay(inbox.subscription())).isEqualTo("Failed");
    }

    private AccessKeyClient root() {
        return AccessKeyClient.rootOf(server);
    }

    private AccessKeyClient newUser(String... statements) {
        return root().newUser(userName, statements);
    }

    private void setPolicy(String... statements) {
        root().admin(
                        PutUserPolicies.OPERATION,
                        new PutUserPolicies.Request(null, userName, Map.of("own", AccessKeyClient.policy(statements))));
    }

    private void takeAway(AccessKeyClient user, String what) {
        if (what.equals("the access key")) {
            root().admin(RevokeAccessKey.OPERATION, new RevokeAccessKey.Request(user.id()));
        } else {
            setPolicy(ALL, deny(what, "*"));
        }
    }

    private String feederOf(String dead, String keyId) {
        String redrive = json("{'maxReceiveCount':1,'deadLetterTargetArn':'" + aws.arnOf(dead) + "'}");
        return aws.createQueue(uniqueName(), Map.of("KmsMasterKeyId", keyId, "RedrivePolicy", redrive));
    }

    private void deadLetter(String source, String dead, String text) {
        long before = countOf(dead);
        send(source, text);
        eventually(
                () -> {
                    sqs.receiveMessage(call -> call.queueUrl(source).visibilityTimeout(0));
                    return countOf(dead);
                },
                count -> count > before);
    }

    private long countOf(String queue) {
        return Long.parseLong(queueAttributes(queue).get("ApproximateNumberOfMessages"));
    }

    private void startMove(AccessKeyClient user, String dead, String destination, Integer perSecond) {
        try (Clients as = user.clients()) {
            as.sqs()
                    .startMessageMoveTask(call -> call.sourceArn(aws.arnOf(dead))
                            .destinationArn(destination == null ? null : aws.arnOf(destination))
                            .maxNumberOfMessagesPerSecond(perSecond));
        }
    }

    private ListMessageMoveTasksResultEntry endOfMove(String dead) {
        return eventually(
                () -> sqs.listMessageMoveTasks(call -> call.sourceArn(aws.arnOf(dead)))
                        .results()
                        .get(0),
                task -> !task.status().equals("RUNNING"));
    }

    private String archivedTopic(String keyId) {
        return aws.createTopic(
                uniqueName(),
                Map.of("KmsMasterKeyId", keyId, "Belfry.ArchivePolicy", json("{'MessageRetentionPeriod':1}")));
    }

    /** A queue that refused these messages, and would now take them. */
    private Inbox inboxThatMissed(String topic, Order.Source source, int messages) {
        String queue = newQueue();
        String subscription = aws.subscribe(topic, "sqs", aws.arnOf(queue), RAW);
        String dead = aws.createQueueFor(topic, uniqueName());
        if (source == Order.Source.DEAD_LETTER_QUEUE) {
            setSubscription(subscription, "RedrivePolicy", json("{'deadLetterTargetArn':'" + aws.arnOf(dead) + "'}"));
        }
        IntStream.range(0, messages).forEach(i -> publish(topic, "secret"));
        var kept = new ListUndelivered.Request(topic, null, false, null, null);
        eventually(
                () -> countOf(dead)
                        + root().admin(ListUndelivered.OPERATION, kept).total(),
                missed -> missed == messages);
        setQueue(queue, Map.of("Policy", Clients.policyAdmitting(topic)));
        return new Inbox(queue, subscription);
    }

    private static void startRedrive(
            AccessKeyClient user, Inbox inbox, Order.Source source, Integer perSecond, boolean toTopic) {
        user.admin(
                StartRedrive.OPERATION,
                new StartRedrive.Request(inbox.subscription(), source, null, null, perSecond, toTopic));
    }

    private Redrive endOfRedrive(Inbox inbox) {
        return eventually(
                () -> root().admin(GetRedrive.OPERATION, new GetRedrive.Request(inbox.subscription())),
                redrive -> redrive.state() != ResendProgress.State.RUNNING);
    }

    private static void setReplayPolicy(AccessKeyClient user, String subscription, String policy) {
        try (Clients as = user.clients()) {
            as.sns()
                    .setSubscriptionAttributes(call -> call.subscriptionArn(subscription)
                            .attributeName("ReplayPolicy")
                            .attributeValue(policy));
        }
    }

    private String endOfReplay(String subscription) {
        return eventually(
                () -> subscriptionAttributes(subscription).get("ReplayStatus"),
                status -> List.of("Completed", "Failed").contains(status));
    }
}
