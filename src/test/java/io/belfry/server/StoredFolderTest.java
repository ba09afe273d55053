package io.belfry.server;

import static io.belfry.server.StoredFolder.ORDERS;
import static io.belfry.server.StoredFolder.PAID;
import static io.belfry.server.StoredFolder.PLACED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import io.belfry.api.admin.ListAccessKeys;
import io.belfry.api.admin.SigningKeyAction;
import io.belfry.broker.kms.StandInKms;
import io.belfry.broker.redrive.Redrive;
import io.belfry.broker.shard.Catalog;
import io.belfry.broker.shard.ShardEnvironment;
import io.belfry.broker.shard.Shards;
import io.belfry.broker.topic.Attempt;
import io.belfry.common.model.Arn;
import io.belfry.common.model.Json;
import io.belfry.storage.DataFolder;
import io.belfry.storage.Kind;
import io.belfry.storage.Store;
import io.belfry.storage.StoreKeys;
import io.belfry.testing.Clients;
import io.belfry.testing.Folders;
import io.belfry.testing.TestServer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.services.sns.model.Tag;
import software.amazon.awssdk.services.sqs.model.Message;

/** Data that an earlier build wrote still opens. {@link StoredFolderGenerator} says what is in it. */
class StoredFolderTest {
    @TempDir
    Path data;

    @AutoClose
    private final StandInKms outside = new StandInKms();

    @BeforeEach
    void copy() throws IOException {
        Folders.copy(StoredFolder.PATH, data);
    }

    /** A new kind fails here until the generator makes a record of it, and a test below reads that. */
    @Test
    void itHoldsEveryKindOfRecord() {
        // No machine's folder has these: they are in Kafka, or in a node's cache, which is rebuilt when in doubt.
        Set<Kind> missing = EnumSet.complementOf(EnumSet.of(Kind.CACHE_POSITION, Kind.BARRIER, Kind.LEASE));
        try (DataFolder folder = DataFolder.openExisting(data)) {
            for (int shard = 0; shard < folder.shardCount(); shard++) {
                try (Store store = folder.openStore(shard)) {
                    missing.removeIf(kind -> !store.scan(kind.prefix(), StoreKeys.endOf(kind.prefix()), 1)
                            .isEmpty());
                }
            }
        }
        assertThat(missing).isEmpty();
    }

    @Test
    void whatWasUnderWayIsFinished() {
        try (TestServer server = open(Duration.ofSeconds(1000));
                StoredExtras extras = new StoredExtras(server)) {
            assertThat(extras.take("crossing")).isEqualTo("between shards");
            assertThat(extras.take("waiting")).isEqualTo("awaits its key");
            assertThat(extras.take("news")).isEqualTo("scheduled");
            server.server().pendingWork().evaluateAlarms();
            assertThat(extras.take("alerts")).contains("backlog", "by hand");
            assertThat(extras.aws
                            .sqs()
                            .receiveMessage(call -> call.queueUrl(extras.url("purged")))
                            .messages())
                    .isEmpty();
            for (int shard = 0; shard < StoredFolder.SHARDS; shard++) {
                assertThat(server.server()
                                .shards()
                                .ask(
                                        shard,
                                        state -> state.context()
                                                .transaction()
                                                .scan(Kind.GARBAGE.prefix(), StoreKeys.endOf(Kind.GARBAGE.prefix()), 1))
                                .await())
                        .isEmpty();
            }
        }
    }

    @Test
    void keysOfEverySortStillWork() {
        try (TestServer server = open(Duration.ofSeconds(1));
                StoredExtras extras = new StoredExtras(server)) {
            assertThat(extras.take("own-key")).isEqualTo("under a built-in key");
            assertThat(await().ignoreExceptions().until(() -> extras.take("outside-key"), body -> true))
                    .isEqualTo("under an outside key");
            assertThat(extras.root
                            .admin(ListAccessKeys.OPERATION, new ListAccessKeys.Request(null, "reader"))
                            .keys())
                    .hasSize(1);
            assertThat(extras.root
                            .admin(SigningKeyAction.LIST.operation(), new SigningKeyAction.Nothing())
                            .keys())
                    .map(key -> Instant.parse(key.since()))
                    .containsExactly(StoredFolder.WRITTEN);
        }
    }

    @Test
    void metricsAlarmsLogsAndRedrivesAreRemembered() {
        try (TestServer server = open(Duration.ZERO);
                StoredExtras extras = new StoredExtras(server)) {
            for (int period : new int[] {10, 60}) {
                assertThat(extras.cloudWatch
                                .getMetricStatistics(call -> call.namespace("AWS/SQS")
                                        .metricName("NumberOfMessagesSent")
                                        .dimensions(dimension ->
                                                dimension.name("QueueName").value("own-key"))
                                        .statisticsWithStrings("Sum")
                                        .period(period)
                                        .startTime(StoredFolder.WRITTEN)
                                        .endTime(StoredFolder.WRITTEN.plusSeconds(60)))
                                .datapoints())
                        .map(point -> point.sum())
                        .containsExactly(1.0);
            }
            assertThat(extras.cloudWatch.listMetrics().toString()).contains("own-key");
            assertThat(extras.cloudWatch.describeAlarms().metricAlarms())
                    .map(alarm -> alarm.stateReason())
                    .containsExactly("by hand");
            assertThat(extras.cloudWatch
                            .describeAlarmHistory()
                            .alarmHistoryItems()
                            .toString())
                    .contains("by hand");
            assertThat(extras.logs
                            .filterLogEvents(call -> call.logGroupName("sns/eu-west-1/000000000000/news"))
                            .events())
                    .singleElement()
                    .asString()
                    .contains("SUCCESS");
            assertThat(extras.redrive().state()).isEqualTo(Redrive.State.COMPLETED);
        }
    }

    @Test
    void devicesAndPhoneNumbersAreRemembered() {
        try (TestServer server = open(Duration.ZERO);
                StoredExtras extras = new StoredExtras(server)) {
            assertThat(extras.aws
                            .sns()
                            .listEndpointsByPlatformApplication(
                                    call -> call.platformApplicationArn(StoredExtras.APPLICATION))
                            .endpoints())
                    .map(device -> device.endpointArn())
                    .containsExactly(extras.createDevice());
            assertThat(extras.aws.sns().listPhoneNumbersOptedOut().phoneNumbers())
                    .containsExactly(StoredExtras.OPTED_OUT.e164());
            assertThat(server.server()
                            .shards()
                            .ask(StoredExtras.HOME, state -> state.mobile().sendersTo(StoredExtras.TEXTED))
                            .await())
                    .hasSize(1);
        }
    }

    @Test
    void queuesAreAsTheyWereLeft() {
        try (TestServer server = open(Duration.ZERO)) {
            Clients aws = server.clients();
            assertThat(aws.sqs().listQueues().queueUrls()).hasSize(7);
            assertThat(aws.sqs()
                            .listQueueTags(call -> call.queueUrl(url(aws, "jobs")))
                            .tags())
                    .isEqualTo(Map.of("team", "billing"));
            assertThat(aws.sqs()
                            .getQueueAttributes(
                                    call -> call.queueUrl(url(aws, "jobs")).attributeNamesWithStrings("All"))
                            .attributesAsStrings())
                    .containsEntry("VisibilityTimeout", "600")
                    .containsEntry("ApproximateNumberOfMessages", "1")
                    .containsEntry("ApproximateNumberOfMessagesNotVisible", "1")
                    .containsEntry("ApproximateNumberOfMessagesDelayed", "1");
            assertThat(receive(aws, "jobs")).containsExactly("visible");
            assertThat(receive(aws, "ledger.fifo")).containsExactly("b1 visible");
            assertThat(receive(aws, "dead-letters")).containsExactly("dead");
            assertThat(receive(aws, "rescued")).containsExactly("moved");
            String deadLetters = url(aws, "dead-letters");
            assertThat(aws.sqs()
                            .listDeadLetterSourceQueues(call -> call.queueUrl(deadLetters))
                            .queueUrls())
                    .containsExactly(url(aws, "fragile"));
            assertThat(aws.sqs()
                            .listMessageMoveTasks(call -> call.sourceArn(aws.arnOf(deadLetters)))
                            .results())
                    .extracting(task -> task.status(), task -> task.approximateNumberOfMessagesMoved())
                    .containsExactly(tuple("COMPLETED", 1L));
        }
    }

    @Test
    void leasesAndDelaysRunOutAndDuplicatesAreRemembered() {
        try (TestServer server = open(Duration.ZERO)) {
            Clients aws = server.clients();
            aws.sqs()
                    .sendMessage(call -> call.queueUrl(url(aws, "ledger.fifo"))
                            .messageGroupId("b")
                            .messageBody("b1 visible"));
        }
        try (TestServer server = open(Duration.ofSeconds(1000))) {
            assertThat(receive(server.clients(), "jobs")).containsExactlyInAnyOrder("leased", "delayed", "visible");
            assertThat(receive(server.clients(), "ledger.fifo"))
                    .containsExactlyInAnyOrder("a1 leased", "a2 blocked", "b1 visible", "c1 delayed")
                    .containsSubsequence("a1 leased", "a2 blocked");
        }
    }

    @Test
    void topicsAreAsTheyWereLeft() {
        try (TestServer server = open(Duration.ZERO)) {
            Clients aws = server.clients();
            Map<String, String> attributes =
                    aws.sns().getTopicAttributes(call -> call.topicArn(ORDERS)).attributes();
            assertThat(attributes)
                    .containsEntry("DisplayName", "Orders")
                    .containsEntry("SubscriptionsConfirmed", "3")
                    .containsEntry("SubscriptionsPending", "1");
            assertThat(attributes.get("Policy")).contains("partner");
            assertThat(aws.sns()
                            .listTagsForResource(call -> call.resourceArn(ORDERS))
                            .tags())
                    .extracting(Tag::key, Tag::value)
                    .containsExactly(tuple("team", "shop"));
            assertThat(receive(aws, "raw")).containsExactly(PAID, PLACED);
            assertThat(receive(aws, "filtered"))
                    .map(Json::parse)
                    .extracting(
                            envelope -> envelope.path("Subject").asText(),
                            envelope -> envelope.path("Message").asText())
                    .containsExactly(tuple("Payment", PAID));
            assertThat(keptFor(server, "/hook")).singleElement().asString().contains(PLACED, "404");
            assertThat(keptFor(server, "/pending")).hasSize(2).allMatch(kept -> kept.contains("pending confirmation"));
        }
    }

    @Test
    void theArchiveReplaysThroughTheStoredFilterAndQueuePolicy() {
        try (TestServer server = open(Duration.ofSeconds(1))) {
            Clients aws = server.clients();
            assertThat(receive(aws, "filtered")).hasSize(1);
            aws.sns()
                    .setSubscriptionAttributes(call -> call.subscriptionArn(
                                    subscription(server, ":filtered").toString())
                            .attributeName("ReplayPolicy")
                            .attributeValue("{\"PointType\":\"Timestamp\",\"StartingPoint\":\"" + StoredFolder.WRITTEN
                                    + "\"}"));

            assertThat(Json.parse(aws.take(url(aws, "filtered"), 1).get(0).body())
                            .path("Message")
                            .asText())
                    .isEqualTo(PAID);
            assertThat(receive(aws, "filtered")).isEmpty();
        }
    }

    /** The endpoint's port is long gone, so this runs the shard alone and catches what it would send. */
    @Test
    void theWaitingRetryIsMadeEvenYearsLater() {
        ServerOptions options = StoredFolder.options(data, Duration.ofDays(3650), outside);
        List<Attempt> attempts = new CopyOnWriteArrayList<>();
        try (Storage storage = new Storage(options);
                Shards shards = new Shards(new Catalog(StoredFolder.SHARDS, Long.MAX_VALUE))) {
            Runnable disconnect = KmsWiring.connect(shards, null, false);
            shards.host()
                    .start(
                            storage::open,
                            new ShardEnvironment(
                                    shards.catalog(),
                                    options.clock(),
                                    storage.secrets().keyring().sealer(),
                                    attempts::add,
                                    shards.link(),
                                    entry -> {},
                                    1 << 20,
                                    0,
                                    false));
            await().until(() -> !attempts.isEmpty());
            disconnect.run();
        }
        assertThat(attempts)
                .map(attempt -> new String(attempt.body().content().text(), UTF_8))
                .containsExactly(PAID);
    }

    /** @param sinceWritten less than the wait of the stored retry, which has nowhere to go */
    private TestServer open(Duration sinceWritten) {
        return new TestServer(StoredFolder.options(data, sinceWritten, outside));
    }

    private static String url(Clients aws, String queue) {
        return aws.sqs().getQueueUrl(call -> call.queueName(queue)).queueUrl();
    }

    private static List<String> receive(Clients aws, String queue) {
        return aws
                .sqs()
                .receiveMessage(call -> call.queueUrl(url(aws, queue)).maxNumberOfMessages(10))
                .messages()
                .stream()
                .map(Message::body)
                .toList();
    }

    /** Asks the catalog, since listings hide the ARN of a pending subscription. */
    private static Arn subscription(TestServer server, String endpointEnd) {
        return server.server().shards().catalog().topics().get(Arn.parse(ORDERS)).subscriptionsFrom(0).stream()
                .filter(each -> each.endpoint().address().endsWith(endpointEnd))
                .findFirst()
                .orElseThrow()
                .arn();
    }

    /** Each as its body and its reason. */
    private static List<String> keptFor(TestServer server, String endpointEnd) {
        Arn subscription = subscription(server, endpointEnd);
        return server.server()
                .shards()
                .ask(
                        Arn.parse(ORDERS),
                        state -> state.topics().kept().list(subscription, 10).stream()
                                .map(kept -> new String(
                                                state.context()
                                                        .bodies()
                                                        .get(kept.bodyId())
                                                        .content()
                                                        .text(),
                                                UTF_8)
                                        + kept.reason())
                                .toList())
                .await();
    }
}
