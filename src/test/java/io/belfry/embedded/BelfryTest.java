package io.belfry.embedded;

import static java.time.Duration.ofDays;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.delivery.inbox.InboxItem;
import io.belfry.model.SetupException;
import io.belfry.testing.Clients;
import io.belfry.testing.Webhook;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.services.sns.SnsClient;
import software.amazon.awssdk.services.sqs.SqsClient;

class BelfryTest {
    private static final String JOBS = "queues: {jobs: {}}";

    @Test
    void severalRunAtOnceAndShareNothing() {
        try (Belfry one = Belfry.start();
                Belfry other = Belfry.start()) {
            one.client(SqsClient.class).createQueue(call -> call.queueName("mine"));
            one.advance(ofDays(1));

            assertThat(queues(one)).containsExactly(one.endpoint() + "/000000000000/mine");
            assertThat(queues(other)).isEmpty();
            assertThat(other.now()).isBefore(one.now().minus(Duration.ofHours(23)));
        }
    }

    @Test
    void leavesNoThreadAndNoSettingBehind() throws IOException {
        Set<Thread> threads = Thread.getAllStackTraces().keySet();
        Map<Object, Object> properties = new HashMap<>(System.getProperties());

        try (Belfry belfry = Belfry.start();
                Webhook hook = new Webhook()) {
            belfry.reset();
            Clients aws = clientsOf(belfry);
            String topic = aws.createTopic("orders", Map.of());
            hook.subscribeTo(aws, topic, Map.of());
            aws.sns().publish(call -> call.topicArn(topic).message("signed"));
            belfry.advance(Duration.ofMinutes(1));
        }

        Awaitility.await()
                .untilAsserted(() -> assertThat(Thread.getAllStackTraces().keySet())
                        .filteredOn(thread -> !threads.contains(thread))
                        .extracting(Thread::getName)
                        // The JVM's common pool, this wait's own, and the one that all of the SDK's clients share.
                        .allMatch(name -> name.matches("(ForkJoinPool|awaitility|idle-connection-reaper).*")));
        // The JDK fills this in when it first needs it.
        properties.put("user.timezone", System.getProperty("user.timezone"));
        assertThat(properties).containsAllEntriesOf(System.getProperties());
        assertThat(Thread.getDefaultUncaughtExceptionHandler()).isNull();
        assertThat(Path.of("unused")).doesNotExist();
    }

    @Test
    void aResetKeepsOnlyTheConfigAndTheConnections() {
        try (Belfry belfry = Belfry.options().configYaml(JOBS).start();
                Clients noRetries = new Clients(belfry.endpoint().toString(), "any", "key", belfry.region())) {
            String jobs = queues(belfry).get(0);
            noRetries.sqs().sendMessage(call -> call.queueUrl(jobs).messageBody("old"));
            noRetries.createQueue("extra", Map.of());
            noRetries.sns().publish(call -> call.phoneNumber("+15555550100").message("old"));
            belfry.advance(Duration.ofHours(2));
            assertThat(belfry.inbox()).extracting(InboxItem::text).containsExactly("old");

            belfry.reset();

            assertThat(noRetries.sqs().listQueues().queueUrls()).containsExactly(jobs);
            assertThat(noRetries
                            .sqs()
                            .receiveMessage(call -> call.queueUrl(jobs))
                            .messages())
                    .isEmpty();
            assertThat(belfry.inbox()).isEmpty();
            assertThat(belfry.now()).isBeforeOrEqualTo(Instant.now());
        }
    }

    @Test
    void productionChecksSignaturesByTheRealTime() {
        try (Belfry belfry = Belfry.options().production().start();
                Clients root = new Clients(
                        belfry.endpoint().toString(), belfry.accessKeyId(), belfry.secretAccessKey(), belfry.region());
                Clients stranger =
                        new Clients(belfry.endpoint().toString(), belfry.accessKeyId(), "wrong", belfry.region())) {
            belfry.advance(ofDays(2));

            String date = root.sqs()
                    .listQueues()
                    .sdkHttpResponse()
                    .firstMatchingHeader("Date")
                    .orElseThrow();

            assertThat(DateTimeFormatter.RFC_1123_DATE_TIME.parse(date, Instant::from))
                    .isBeforeOrEqualTo(Instant.now());
            assertThatThrownBy(() -> stranger.sqs().listQueues()).hasMessageContaining("signature");
            assertThatThrownBy(belfry::inbox).hasMessageContaining("production mode has no inbox");
        }
    }

    @Test
    void aDataFolderOutlivesTheServerAndIsNeverReset(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("belfry.yaml"), "queues: {jobs: {tags: {team: '${TEAM}'}}}");
        BelfryOptions options =
                Belfry.options().data(folder.resolve("data")).config(file).environment("TEAM", "shop");
        try (Belfry belfry = options.start()) {
            belfry.client(SqsClient.class)
                    .sendMessage(call -> call.queueUrl(queues(belfry).get(0)).messageBody("kept"));
            belfry.advance(ofDays(1));
            assertThatThrownBy(belfry::reset).hasMessageContaining("never emptied");
        }
        try (Belfry belfry = options.start()) {
            String jobs = queues(belfry).get(0);
            assertThat(clientsOf(belfry).take(jobs, 1).get(0).body()).isEqualTo("kept");
            assertThat(belfry.client(SqsClient.class)
                            .listQueueTags(call -> call.queueUrl(jobs))
                            .tags())
                    .containsEntry("team", "shop");
        }
    }

    @Test
    void mistakesAreNamed() {
        Belfry belfry = Belfry.start();
        try (belfry) {
            assertThatThrownBy(Belfry.options().port(belfry.endpoint().getPort())::start)
                    .isInstanceOf(SetupException.class)
                    .hasMessageContaining("Cannot listen");
            assertThatThrownBy(() -> belfry.advance(Duration.ofSeconds(-1))).hasMessageContaining("cannot go back");
            assertThatThrownBy(() -> belfry.client(Webhook.class)).hasMessageContaining("not a client");
        }
        belfry.close();
        assertThatThrownBy(belfry::settle).hasMessageContaining("closed");
        assertThatThrownBy(Belfry.options().configYaml("\nshard: 2")::start)
                .hasMessageContainingAll("line 2", "shards");
        assertThatThrownBy(
                        Belfry.options().configYaml("cluster: {kafka: '127.0.0.1:1', advertise: '127.0.0.1:2'}")::start)
                .hasMessageContaining("cannot join a cluster");
        assertThatThrownBy(Belfry.options().production()::lenientPolicies).hasMessageContaining("always enforces");
    }

    static Clients clientsOf(Belfry belfry) {
        return new Clients(belfry.client(SqsClient.class), belfry.client(SnsClient.class));
    }

    private static List<String> queues(Belfry belfry) {
        return belfry.client(SqsClient.class).listQueues().queueUrls();
    }
}
