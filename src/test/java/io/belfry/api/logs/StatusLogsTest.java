package io.belfry.api.logs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.belfry.model.Json;
import io.belfry.testing.Clients;
import io.belfry.testing.ServedTest;
import io.belfry.testing.TestServer;
import io.belfry.testing.Webhook;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.services.cloudwatchlogs.CloudWatchLogsClient;
import software.amazon.awssdk.services.cloudwatchlogs.model.FilteredLogEvent;
import software.amazon.awssdk.services.cloudwatchlogs.model.GetLogEventsResponse;
import software.amazon.awssdk.services.cloudwatchlogs.model.InvalidParameterException;
import software.amazon.awssdk.services.cloudwatchlogs.model.LogGroup;
import software.amazon.awssdk.services.cloudwatchlogs.model.OutputLogEvent;
import software.amazon.awssdk.services.cloudwatchlogs.model.ResourceNotFoundException;

class StatusLogsTest extends ServedTest {
    private static final String ROLE = "arn:aws:iam::000000000000:role/logs";
    private static final Map<String, String> SQS_SUCCESSES = Map.of("SQSSuccessFeedbackRoleArn", ROLE);

    private CloudWatchLogsClient logs;

    @Override
    protected int shards() {
        return 2;
    }

    @BeforeEach
    void connect() {
        logs = clientOf(server, "us-east-1");
    }

    @AfterEach
    void disconnect() {
        logs.close();
    }

    @Test
    void attemptsAreLoggedInAwsFormWithoutThePassword() throws IOException {
        String topic = aws.createTopic(
                Clients.uniqueName(), Map.of("HTTPSuccessFeedbackRoleArn", ROLE, "HTTPFailureFeedbackRoleArn", ROLE));
        try (Webhook hook = new Webhook()) {
            aws.subscribe(topic, "http", hook.url().replace("//", "//user:hunter2@"), Map.of());
            String token = hook.await("SubscriptionConfirmation", 1).get(0).field("Token");
            sns.confirmSubscription(call -> call.topicArn(topic).token(token));
            hook.answerWith(post -> post.field("Message").equals("hello") ? 200 : 503);
            String id = publish(topic, "hello");
            publish(topic, "other");

            JsonNode success = Json.parse(awaitEvents(groupOf(topic), 1).get(0).message());
            assertThat(success.at("/notification/messageId").asText()).isEqualTo(id);
            assertThat(success.at("/notification/messageMD5Sum").asText())
                    .isEqualTo("5d41402abc4b2a76b9719d911017c592");
            assertThat(success.at("/notification/topicArn").asText()).isEqualTo(topic);
            assertThat(success.at("/notification/timestamp").asText())
                    .matches("\\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d:\\d\\d\\.\\d{3}");
            assertThat(success.at("/delivery/destination").asText())
                    .isEqualTo(hook.url().replace("//", "//user:****@"));
            assertThat(success.at("/delivery/statusCode").asInt()).isEqualTo(200);
            assertThat(success.at("/status").asText()).isEqualTo("SUCCESS");
            assertThat(awaitEvents(groupOf(topic) + "/Failure", 1).get(0).message())
                    .contains("\"attempts\":1", "\"statusCode\":503", "\"status\":\"FAILURE\"")
                    .doesNotContain("hunter2");
        }
    }

    @Test
    void onlyWhatTheAttributesAskForIsLoggedAndFailuresAreNotSampled() {
        List<String> topics = new ArrayList<>();
        for (Map<String, String> attributes : List.of(
                Map.of(
                        "HTTPSuccessFeedbackRoleArn",
                        ROLE,
                        "HTTPFailureFeedbackRoleArn",
                        ROLE,
                        "SQSSuccessFeedbackSampleRate",
                        "100"),
                Map.of(
                        "SQSSuccessFeedbackRoleArn",
                        ROLE,
                        "SQSFailureFeedbackRoleArn",
                        ROLE,
                        "SQSSuccessFeedbackSampleRate",
                        "0"))) {
            String topic = aws.createTopic(Clients.uniqueName(), attributes);
            newInbox(topic, RAW);
            aws.subscribe(topic, "sqs", aws.arnOf(newQueue()), RAW);
            IntStream.range(0, 5).forEach(i -> publish(topic, "m"));
            topics.add(groupOf(topic));
        }
        assertThat(awaitEvents(topics.get(1) + "/Failure", 5)).hasSize(5);
        assertThat(groupsFrom(topics.get(0))).isEmpty();
        assertThat(groupsFrom(topics.get(1))).containsExactly(topics.get(1) + "/Failure");
    }

    @Test
    void pagesFollowEachOtherAndTheEndGivesItsTokenBack() {
        String topic = aws.createTopic(Clients.uniqueName(), SQS_SUCCESSES);
        newInbox(topic, RAW);
        List<String> ids =
                IntStream.range(0, 7).mapToObj(i -> publish(topic, "m" + i)).toList();
        String group = groupOf(topic);
        List<FilteredLogEvent> all = awaitEvents(group, 7);
        List<String> messages = all.stream().map(FilteredLogEvent::message).toList();
        assertThat(all).map(FilteredLogEvent::eventId).doesNotHaveDuplicates();

        assertThat(logs.filterLogEventsPaginator(
                                call -> call.logGroupName(group).limit(2).filterPattern("-\"" + ids.get(0) + '"'))
                        .events())
                .containsExactlyElementsOf(all.subList(1, 7));
        long last = all.get(6).timestamp();
        assertThat(logs.filterLogEvents(
                                call -> call.logGroupName(group).startTime(last).endTime(last))
                        .events())
                .endsWith(all.get(6));
        assertThat(logs.filterLogEvents(call -> call.logGroupName(group).logStreamNames("another"))
                        .events())
                .isEmpty();

        var stream = logs.describeLogStreams(call -> call.logGroupName(group))
                .logStreams()
                .get(0);
        assertThat(stream.lastEventTimestamp()).isEqualTo(last);
        GetLogEventsResponse newest = logs.getLogEvents(call ->
                call.logGroupName(group).logStreamName(stream.logStreamName()).limit(3));
        assertThat(newest.events()).map(OutputLogEvent::message).isEqualTo(messages.subList(4, 7));
        assertThat(follow(group, newest.nextBackwardToken()).events())
                .map(OutputLogEvent::message)
                .isEqualTo(messages.subList(0, 4));
        assertThat(follow(group, newest.nextForwardToken()).nextForwardToken()).isEqualTo(newest.nextForwardToken());

        String later = publish(topic, "later");
        awaitEvents(group, 8);
        assertThat(follow(group, newest.nextForwardToken()).events())
                .singleElement()
                .matches(event -> event.message().contains(later));
    }

    @Test
    void groupsAreListedInPagesAndOnlyInTheirOwnRegion() {
        String stem = Clients.uniqueName();
        List<String> groups = new ArrayList<>();
        for (String suffix : List.of("a", "b", "c")) {
            String topic = aws.createTopic(stem + suffix, SQS_SUCCESSES);
            newInbox(topic, RAW);
            publish(topic, "m");
            groups.add(groupOf(topic));
        }
        groups.forEach(group -> awaitEvents(group, 1));
        List<LogGroup> listed =
                logs
                        .describeLogGroupsPaginator(
                                call -> call.logGroupNamePattern(stem).limit(2))
                        .logGroups()
                        .stream()
                        .toList();
        assertThat(listed).map(LogGroup::logGroupName).isEqualTo(groups);
        String arn = listed.get(0).logGroupArn();
        assertThat(logs.filterLogEvents(call -> call.logGroupIdentifier(arn)).events())
                .hasSize(1);
        try (CloudWatchLogsClient elsewhere = clientOf(server, "eu-west-1")) {
            assertThat(elsewhere.describeLogGroups().logGroups()).isEmpty();
            assertThatThrownBy(() -> elsewhere.filterLogEvents(call -> call.logGroupName(groups.get(0))))
                    .isInstanceOf(ResourceNotFoundException.class);
            assertThatThrownBy(() -> elsewhere.filterLogEvents(call -> call.logGroupIdentifier(arn)))
                    .hasMessageContaining("Only log groups");
        }
    }

    @Test
    void badParametersAreNamed() {
        Map<String, Runnable> calls = Map.of(
                "logGroupName", () -> logs.filterLogEvents(call -> call.limit(1)),
                "limit", () -> logs.describeLogGroups(call -> call.limit(51)),
                "startTime",
                        () -> logs.filterLogEvents(
                                call -> call.logGroupName("g").startTime(-1L)),
                "nextToken", () -> follow("g", "f/9999999999999999999"),
                "logStreamName", () -> logs.getLogEvents(call -> call.logGroupName("g")),
                "filter pattern",
                        () -> logs.filterLogEvents(
                                call -> call.logGroupName("g").filterPattern("%a%")));
        calls.forEach((name, call) -> assertThatThrownBy(call::run)
                .isInstanceOf(InvalidParameterException.class)
                .hasMessageContaining(name));
    }

    @Test
    void aCleanStopWritesWhatWaits(@TempDir Path data) {
        String topic;
        try (TestServer first = TestServer.start(data)) {
            Clients clients = first.clients();
            topic = clients.createTopic("orders", SQS_SUCCESSES);
            clients.subscribe(topic, "sqs", clients.arnOf(clients.createQueueFor(topic, "q")), RAW);
            clients.sns().publish(call -> call.topicArn(topic).message("last"));
        }
        try (TestServer second = TestServer.start(data);
                CloudWatchLogsClient client = clientOf(second, "us-east-1")) {
            assertThat(client.filterLogEvents(call -> call.logGroupName(groupOf(topic)))
                            .events())
                    .hasSize(1);
        }
    }

    private List<FilteredLogEvent> awaitEvents(String group, int count) {
        return await().ignoreException(ResourceNotFoundException.class)
                .until(
                        () -> logs.filterLogEvents(call -> call.logGroupName(group))
                                .events(),
                        events -> events.size() >= count);
    }

    private GetLogEventsResponse follow(String group, String token) {
        return logs.getLogEvents(
                call -> call.logGroupName(group).logStreamName("deliveries").nextToken(token));
    }

    private List<String> groupsFrom(String prefix) {
        return logs.describeLogGroups(call -> call.logGroupNamePrefix(prefix)).logGroups().stream()
                .map(LogGroup::logGroupName)
                .toList();
    }

    private static String groupOf(String topic) {
        return "sns/us-east-1/000000000000/" + nameOf(topic);
    }

    private static CloudWatchLogsClient clientOf(TestServer server, String region) {
        return Clients.build(
                CloudWatchLogsClient.builder(), server.url(), TestServer.KEY_ID, TestServer.SECRET, region);
    }
}
