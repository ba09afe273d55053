package io.belfry.server;

import static org.awaitility.Awaitility.await;

import io.belfry.api.admin.GetRedrive;
import io.belfry.api.admin.StartRedrive;
import io.belfry.broker.kms.StandInKms;
import io.belfry.broker.mobile.Mobile;
import io.belfry.broker.mobile.PhoneNumber;
import io.belfry.broker.redrive.Redrive;
import io.belfry.broker.shard.ShardState;
import io.belfry.broker.shard.Shards;
import io.belfry.common.model.Arn;
import io.belfry.common.model.Caller;
import io.belfry.testing.Clients;
import io.belfry.testing.Keyed;
import io.belfry.testing.TestServer;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import software.amazon.awssdk.services.cloudwatch.CloudWatchClient;
import software.amazon.awssdk.services.cloudwatchlogs.CloudWatchLogsClient;
import software.amazon.awssdk.services.kms.KmsClient;
import software.amazon.awssdk.services.sns.model.MessageAttributeValue;

/** The stored folder's records beyond plain queues and topics. They are in a region of their own. */
final class StoredExtras implements AutoCloseable {
    static final String REGION = "eu-west-1";
    static final String TOPIC = "arn:aws:sns:eu-west-1:000000000000:news";
    static final String APPLICATION = "arn:aws:sns:eu-west-1:000000000000:app/GCM/shop";
    static final Arn HOME = Mobile.homeOf(Arn.parse(TOPIC));
    static final PhoneNumber OPTED_OUT = new PhoneNumber("+12025550100");
    static final PhoneNumber TEXTED = new PhoneNumber("+12025550101");

    final Clients aws;
    final CloudWatchClient cloudWatch;
    final CloudWatchLogsClient logs;
    final Keyed root;
    private final Server server;
    private final Shards shards;

    StoredExtras(TestServer running) {
        server = running.server();
        shards = server.shards();
        root = Keyed.rootOf(running);
        aws = new Clients(server.url(), TestServer.KEY_ID, TestServer.SECRET, REGION);
        cloudWatch =
                Clients.build(CloudWatchClient.builder(), server.url(), TestServer.KEY_ID, TestServer.SECRET, REGION);
        logs = Clients.build(
                CloudWatchLogsClient.builder(), server.url(), TestServer.KEY_ID, TestServer.SECRET, REGION);
    }

    void fill(StandInKms outside) {
        root.newUser("reader", Keyed.allow("sqs:ReceiveMessage", "*"));
        fillKeys();
        fillMobile();

        aws.createTopic("news", Map.of("SQSSuccessFeedbackRoleArn", "arn:aws:iam::000000000000:role/logs"));
        String subscription = subscribe(TOPIC, "news", Map.of());
        aws.sns().publish(call -> call.topicArn(TOPIC).message("logged"));
        aws.take(url("news"), 1);
        aws.sns()
                .publish(call -> call.topicArn(TOPIC)
                        .message("scheduled")
                        .messageAttributes(Map.of(
                                "Belfry.DelaySeconds",
                                MessageAttributeValue.builder()
                                        .dataType("Number")
                                        .stringValue("900")
                                        .build())));
        root.admin(StartRedrive.OPERATION, new StartRedrive.Request(subscription, null, null, null, null, false));
        await().until(() -> redrive().state() == Redrive.State.COMPLETED);

        // What needs a key that has never been fetched now has to wait.
        outside.error = StandInKms.OUTAGE;
        String waiting = aws.createTopic("waiting", Map.of());
        subscribe(waiting, "waiting", Map.of("KmsMasterKeyId", "alias/real-late"));
        aws.sns().publish(call -> call.topicArn(waiting).message("awaits its key"));
        String alerts = aws.createTopic("alerts", Map.of("KmsMasterKeyId", "alias/real-late"));
        subscribe(alerts, "alerts", Map.of());
        cloudWatch.putMetricAlarm(call -> call.alarmName("backlog")
                .namespace("AWS/SQS")
                .metricName("NumberOfMessagesSent")
                .statistic("Sum")
                .period(60)
                .evaluationPeriods(1)
                .threshold(1.0)
                .comparisonOperator("GreaterThanThreshold")
                .alarmActions(alerts));
        cloudWatch.setAlarmState(
                call -> call.alarmName("backlog").stateValue("ALARM").stateReason("by hand"));
        server.pendingWork().evaluateAlarms();
        server.pendingWork().storeLogs();
    }

    /** Halts both shards until told, with a copy between them and a purge whose cleaning is still to be done. */
    void haltMidway(CompletableFuture<?> until) {
        String source = aws.createTopic("crossing", Map.of());
        int near = shards.catalog().shardOf(Arn.parse(source));
        subscribe(source, queueOn(1 - near, "crossing"), Map.of());
        String purged = queueOn(near, "purged");
        send(aws.createQueue(purged, Map.of()), "purged");

        halt(1 - near, state -> {}, until);
        aws.sns().publish(call -> call.topicArn(source).message("between shards"));
        halt(near, state -> state.queues().purge(queueArn(purged)), until);
    }

    /** The URL of the one queue whose name starts so. */
    String url(String prefix) {
        return aws.sqs()
                .listQueues(call -> call.queueNamePrefix(prefix))
                .queueUrls()
                .get(0);
    }

    String take(String queue) {
        return aws.take(url(queue), 1).get(0).body();
    }

    Redrive redrive() {
        String subscription = aws.sns()
                .listSubscriptionsByTopic(call -> call.topicArn(TOPIC))
                .subscriptions()
                .get(0)
                .subscriptionArn();
        return root.admin(GetRedrive.OPERATION, new GetRedrive.Request(subscription));
    }

    String createDevice() {
        return aws.sns()
                .createPlatformEndpoint(
                        call -> call.platformApplicationArn(APPLICATION).token("device-token"))
                .endpointArn();
    }

    @Override
    public void close() {
        aws.close();
        cloudWatch.close();
        logs.close();
    }

    private void fillKeys() {
        try (KmsClient kms =
                Clients.build(KmsClient.builder(), server.url(), TestServer.KEY_ID, TestServer.SECRET, REGION)) {
            String key = kms.createKey().keyMetadata().keyId();
            kms.createAlias(call -> call.aliasName("alias/own").targetKeyId(key));
        }
        send(aws.createQueue("own-key", Map.of("KmsMasterKeyId", "alias/own")), "under a built-in key");
        send(aws.createQueue("outside-key", Map.of("KmsMasterKeyId", "alias/real")), "under an outside key");
    }

    private void fillMobile() {
        aws.sns()
                .createPlatformApplication(
                        call -> call.name("shop").platform("GCM").attributes(Map.of("PlatformCredential", "unused")));
        createDevice();
        shards.tell(HOME, true, state -> {
                    state.mobile().sms(HOME).approve(TEXTED, UUID.randomUUID(), 0, false);
                    state.mobile().sms(HOME).optOut(OPTED_OUT);
                })
                .await();
    }

    private void halt(int shard, Consumer<ShardState> lastStep, CompletableFuture<?> until) {
        CompletableFuture<Boolean> halted = new CompletableFuture<>();
        shards.submit(shard, (state, reply) -> {
            lastStep.accept(state);
            state.context().afterCommit(() -> {
                halted.complete(true);
                until.join();
            });
        });
        halted.join();
    }

    private String queueOn(int shard, String prefix) {
        return IntStream.range(0, 100)
                .mapToObj(i -> prefix + i)
                .filter(name -> shards.catalog().shardOf(queueArn(name)) == shard)
                .findFirst()
                .orElseThrow();
    }

    private static Arn queueArn(String name) {
        return Arn.of("sqs", REGION, Caller.DEFAULT_ACCOUNT, name);
    }

    private String subscribe(String topic, String queue, Map<String, String> attributes) {
        Map<String, String> admitting = new HashMap<>(attributes);
        admitting.put("Policy", Clients.policyAdmitting(topic));
        return aws.subscribe(
                topic, "sqs", aws.arnOf(aws.createQueue(queue, admitting)), Map.of("RawMessageDelivery", "true"));
    }

    private void send(String queue, String body) {
        aws.sqs().sendMessage(call -> call.queueUrl(queue).messageBody(body));
    }
}
