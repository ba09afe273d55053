package io.belfry.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.belfry.api.admin.DiscardWaiting;
import io.belfry.api.admin.ListWaiting;
import io.belfry.api.admin.doctor.Problem;
import io.belfry.broker.topic.DeliveryOptions;
import io.belfry.common.meter.Meters;
import io.belfry.config.Config;
import io.belfry.model.Arn;
import io.belfry.model.Clock;
import io.belfry.testing.Admin;
import io.belfry.testing.Clients;
import io.belfry.testing.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.awscore.exception.AwsServiceException;

/** What one owner holds, on disk or among kept deliveries, costs the others nothing. */
class DiskSharingTest {
    private static final String LARGE = "x".repeat(250_000);
    private static final String CAPPED = "limits: {disk-megabytes: 8}";
    private static final String SMALL_KEPT_BUDGET = "kept: {budget-megabytes: 2}";
    private static final Map<String, String> PAUSED = Map.of(DeliveryOptions.PAUSED, "true");

    @TempDir
    Path folder;

    private TestServer server;
    private Clients aws;
    private Clients guest;
    private Admin admin;

    private void start(String settings) throws IOException {
        connect(TestServer.configured(folder, ServerOptions.Mode.DEV, "shards: 2\n" + settings));
    }

    private void connect(TestServer started) {
        server = started;
        aws = server.clients();
        guest = new Clients(server.url(), "111111111111", "any", "us-east-1");
        admin = new Admin(server.url());
    }

    @AfterEach
    void stop() {
        admin.close();
        guest.close();
        server.close();
    }

    @Test
    void aBodyThatManyKeepIsChargedOnce() throws IOException {
        start(SMALL_KEPT_BUDGET);
        String topic = aws.createTopic("wide", Map.of());
        for (int i = 0; i < 20; i++) {
            subscribeDeletedQueue(aws, topic, "gone" + i, Map.of());
        }

        for (int count = 1; count <= 3; count++) {
            publish(aws, topic, LARGE);
            admin.awaitKept(topic, 20L * count);
        }

        // A body that has been to another shard and back is stored anew, so there can be two of each.
        assertThat(meters().keptBytes()).isBetween(3L * 245_000, 6L * 260_000);
    }

    @Test
    void anAccountThatFillsTheKeptBudgetMakesNoOtherDropItsOldest() throws IOException {
        start(SMALL_KEPT_BUDGET);
        String greedy = guest.createTopic("greedy", Map.of());
        String overrun = subscribeDeletedQueue(guest, greedy, "gone", PAUSED);
        for (int i = 0; i < 12; i++) {
            publish(guest, greedy, LARGE);
        }
        guest.sns()
                .setSubscriptionAttributes(call -> call.subscriptionArn(overrun)
                        .attributeName(DeliveryOptions.PAUSED)
                        .attributeValue("false"));
        await().until(() -> meters().keptFor(Arn.parse(overrun)).count() == 12);
        String modest = aws.createTopic("modest", Map.of());
        subscribeDeletedQueue(
                aws, modest, "gone", Map.of(DeliveryOptions.WHEN_KEPT_IS_FULL, DeliveryOptions.DROP_OLDEST));

        for (int i = 0; i < 50; i++) {
            publish(aws, modest, "tiny");
        }

        admin.awaitKept(modest, 50);
        assertThatThrownBy(() -> publish(guest, greedy, "more")).hasMessageContainingAll(overrun, "Status Code: 503");
    }

    @Test
    void aTopicWithAPausedSubscriptionIsRefusedByNameAndStillIsAfterARestart() throws IOException {
        start(CAPPED);
        String topic = aws.createTopic("stuck", Map.of());
        aws.subscribe(topic, "sqs", aws.arnOf(aws.createQueueFor(topic, "paused")), PAUSED);

        assertThat(fill(() -> publish(aws, topic, LARGE), "the topic " + topic)).isBetween(24, 28);
        assertOthersGoOn();

        stop();
        start(CAPPED);
        assertThat(fill(() -> publish(aws, topic, LARGE), "the topic " + topic)).isZero();
        assertOthersGoOn();
    }

    @Test
    void theDoctorNamesWhoHoldsMostAndItsWaitingDeliveriesCanBeListedAndDiscarded() throws IOException {
        start(CAPPED);
        String topic = aws.createTopic("stuck", Map.of());
        String subscription = aws.subscribe(topic, "sqs", aws.arnOf(aws.createQueueFor(topic, "paused")), PAUSED);
        int taken = fill(() -> publish(aws, topic, LARGE), "belfry waiting");
        assertThat(admin.finding(topic, Problem.DISK_SHARE_USED).commands())
                .containsExactly("belfry waiting " + subscription);

        var first = admin.call(ListWaiting.OPERATION, new ListWaiting.Request(subscription, 20, null));
        var rest = admin.call(ListWaiting.OPERATION, new ListWaiting.Request(subscription, 20, first.nextToken()));
        assertThat(first.total()).isEqualTo(taken);
        assertThat(rest.deliveries()).hasSize(taken - 20).doesNotContainAnyElementsOf(first.deliveries());
        assertThat(rest.nextToken()).isNull();
        try (Admin other = new Admin(server.url(), "111111111111")) {
            assertThatThrownBy(
                            () -> other.call(DiscardWaiting.OPERATION, new DiscardWaiting.Request(subscription, null)))
                    .hasMessageContaining("another account");
            assertThat(other.doctor(null).findings()).isEmpty();
        }

        String id = rest.deliveries().get(0).messageId();
        assertThat(discardWaiting(subscription, id)).isOne();
        admin.awaitOutcome(id, subscription, "discarded");
        assertThat(discardWaiting(subscription, null)).isEqualTo(taken - 1);
        assertThat(meters().storedBytes().total()).isZero();
        publish(aws, topic, LARGE);
    }

    @Test
    void aServerInMemorySharesItsRoomToo() throws IOException {
        Config config = Config.load(Files.writeString(folder.resolve("belfry.yaml"), CAPPED), name -> null);
        connect(new TestServer(new ServerOptions(
                "127.0.0.1",
                0,
                folder,
                true,
                ServerOptions.Mode.DEV,
                config,
                Clock.SYSTEM,
                TestServer.ENVIRONMENT::get)));
        String queue = aws.createQueue("full", Map.of());

        assertThat(fill(() -> send(aws, queue, LARGE), "the queue " + aws.arnOf(queue)))
                .isBetween(24, 28);
        assertOthersGoOn();
    }

    @Test
    void aFullQueueStopsWhatLeadsToItUntilItIsPurged() throws IOException {
        start(CAPPED);
        String topic = aws.createTopic("feeding", Map.of());
        String queue = aws.createQueueFor(topic, "full");
        String arn = aws.arnOf(queue);
        aws.subscribe(topic, "sqs", arn, Map.of());
        String source = aws.createQueue(
                "source", Map.of("RedrivePolicy", "{\"maxReceiveCount\":1,\"deadLetterTargetArn\":\"" + arn + "\"}"));

        assertThat(fill(() -> send(aws, queue, LARGE), "the queue " + arn)).isBetween(24, 28);
        assertThat(fill(() -> publish(aws, topic, "tiny"), "the queue " + arn)).isZero();
        assertThat(fill(() -> send(aws, source, "tiny"), "the queue " + arn)).isZero();
        assertOthersGoOn();

        aws.sqs().purgeQueue(call -> call.queueUrl(queue));
        await().until(() -> meters().storedBytes().total() == 0);
        publish(aws, topic, "again");
    }

    @Test
    void anotherAccountsFullQueueDoesNotStopATopicAndItsCopyIsKept() throws IOException {
        start(CAPPED);
        String topic = aws.createTopic("shared", Map.of());
        aws.sns()
                .addPermission(call -> call.topicArn(topic)
                        .label("guest")
                        .awsAccountIds("111111111111")
                        .actionNames("Subscribe"));
        String own = aws.createQueueFor(topic, "own");
        aws.subscribe(topic, "sqs", aws.arnOf(own), Map.of());
        String foreign = guest.createQueueFor(topic, "foreign");
        guest.subscribe(topic, "sqs", guest.arnOf(foreign), Map.of());
        assertThat(fill(() -> send(guest, foreign, LARGE), "the queue " + guest.arnOf(foreign)))
                .isPositive();

        publish(aws, topic, "order 17");

        assertThat(aws.take(own, 1)).hasSize(1);
        admin.awaitKept(topic, 1);
    }

    @Test
    void aBodyThatOneQueueIsLeftWithIsChargedToThatQueue() throws IOException {
        start(CAPPED);
        String topic = aws.createTopic("shared", Map.of());
        List<String> queues = Stream.of("a", "b", "c", "d")
                .map(name -> aws.createQueueFor(topic, name))
                .toList();
        queues.forEach(queue -> aws.subscribe(topic, "sqs", aws.arnOf(queue), Map.of()));
        publish(aws, topic, LARGE);

        queues.subList(1, 4).forEach(queue -> aws.take(queue, 1));

        Arn slow = Arn.parse(aws.arnOf(queues.get(0)));
        await().untilAsserted(
                        () -> assertThat(meters().storedBytes().byResource()).containsOnlyKeys(slow));
        assertThat(meters().storedBytes().of(slow)).isBetween(245_000L, 255_000L);
    }

    private void assertOthersGoOn() {
        for (Clients other : List.of(aws, guest)) {
            String queue = other.createQueue("other", Map.of());
            send(other, queue, LARGE);
            other.take(queue, 1);
        }
    }

    /** Gives how many calls were taken before the first refusal. */
    private static int fill(Runnable call, String blamed) {
        for (int taken = 0; taken < 100; taken++) {
            try {
                call.run();
            } catch (AwsServiceException refusal) {
                assertThat(refusal).hasMessageContainingAll(blamed, "Status Code: 503");
                return taken;
            }
        }
        throw new AssertionError("nothing was refused");
    }

    private long discardWaiting(String subscription, String messageId) {
        return admin.call(DiscardWaiting.OPERATION, new DiscardWaiting.Request(subscription, messageId))
                .discarded();
    }

    private Meters meters() {
        return server.server().shards().catalog().meters();
    }

    private static String subscribeDeletedQueue(
            Clients owner, String topic, String name, Map<String, String> attributes) {
        String queue = owner.createQueueFor(topic, name);
        String subscription = owner.subscribe(topic, "sqs", owner.arnOf(queue), attributes);
        owner.sqs().deleteQueue(call -> call.queueUrl(queue));
        return subscription;
    }

    private static void publish(Clients owner, String topic, String text) {
        owner.sns().publish(call -> call.topicArn(topic).message(text));
    }

    private static void send(Clients owner, String queue, String text) {
        owner.sqs().sendMessage(call -> call.queueUrl(queue).messageBody(text));
    }
}
