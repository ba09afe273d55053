package io.belfry.broker.mobile;

import static io.belfry.broker.mobile.Inside.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.api.admin.Doctor;
import io.belfry.api.admin.InboxQuery;
import io.belfry.api.admin.ListInbox;
import io.belfry.api.admin.ListUndelivered;
import io.belfry.api.admin.doctor.Finding;
import io.belfry.api.admin.doctor.Problem;
import io.belfry.broker.topic.DirectTopic;
import io.belfry.model.Arn;
import io.belfry.testing.Clients;
import io.belfry.testing.TestServer;
import io.belfry.testing.providers.HttpStandIn;
import io.belfry.testing.providers.ProvidedTest;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.cloudwatch.CloudWatchClient;
import software.amazon.awssdk.services.cloudwatch.model.Dimension;
import software.amazon.awssdk.services.cloudwatch.model.Statistic;
import software.amazon.awssdk.services.cloudwatchlogs.CloudWatchLogsClient;

/** On a server with no provider. */
class DirectPublishTest extends ProvidedTest {
    private static final Map<String, String> CREDENTIALS =
            Map.of("PlatformPrincipal", "id", "PlatformCredential", "secret");
    private static final String ROLE = "arn:aws:iam::000000000000:role/logs";

    @Override
    protected int shards() {
        return 3;
    }

    @Test
    void everyProtocolKeepsItsMessagesWithTheReason() {
        String topic = newTopic();
        aws.subscribe(topic, "email", "reader@example.org", Map.of());

        assertThat(awaitOutcome(text(newNumber(), "hi"), "kept")).contains("no SMS provider is configured");
        assertThat(awaitOutcome(push(newEndpoint(newApplication("APNS", CREDENTIALS), "ab"), "{}"), "kept"))
                .contains("set 'push.apns'");
        assertThat(awaitOutcome(push(newEndpoint(newApplication("WNS", CREDENTIALS), "ab"), "toast"), "kept"))
                .isEqualTo("Belfry has no sender for the platform WNS");
        eventually(
                () -> awaitOutcome(publish(topic, "hi"), "pending confirmation"),
                reason -> reason.contains("no email provider is configured"));
        assertThat(admin(Doctor.OPERATION, new Doctor.Request("sms/direct", null))
                        .findings())
                .map(Finding::problem)
                .contains(Problem.KEPT_DELIVERIES)
                .doesNotContain(Problem.NO_ALARM, Problem.NO_DEAD_LETTER_QUEUE);
        assertThatThrownBy(() -> admin(ListInbox.OPERATION, InboxQuery.ALL)).hasMessageContaining("--dev");
    }

    @Test
    void whatWaitedOrWasKeptOutlivesARestartAndReachesALaterProvider() throws Exception {
        String keptNumber = newNumber();
        String kept = text(keptNumber, "kept", DirectTopic.DESTINATION, newNumber());
        awaitOutcome(kept, "kept");
        var listed = admin(ListUndelivered.OPERATION, new ListUndelivered.Request("sms/direct", kept, true, null, null))
                .deliveries()
                .get(0);
        assertThat(listed.message().attributes().get(DirectTopic.DESTINATION).value())
                .isEqualTo(keptNumber);
        setSubscription(listed.subscriptionArn(), "Belfry.Paused", "true");
        String waiting = text(newNumber(), "waiting");

        try (HttpStandIn twilio = new HttpStandIn(null)) {
            restartWith(
                    "sms: {from: Shop, twilio: {endpoint: '" + twilio.url() + "', account-sid: AC1, auth-token: t}}");
            awaitOutcome(waiting, "paused");
            setSubscription(listed.subscriptionArn(), "Belfry.Paused", "false");
            twilio.awaitRequest("Body=waiting");
            redrive(SMS);

            assertThat(twilio.awaitRequest("Body=kept").form()).containsEntry("To", keptNumber);
            assertThat(admin(ListUndelivered.OPERATION, new ListUndelivered.Request(SMS, null, false, null, null))
                            .total())
                    .isZero();
        } finally {
            restartWith(config());
        }
    }

    @Test
    void theTopicsBehindThemAreOutOfTheApisReach() {
        String application = sns.createPlatformApplication(
                        call -> call.name("shop.fifo").platform("ADM").attributes(CREDENTIALS))
                .platformApplicationArn();
        String endpoint = newEndpoint(application, "device");
        String subscription =
                DirectTopic.subscriptionOf(Arn.parse(application)).arn().toString();

        assertThat(sns.listTopics().topics())
                .noneMatch(topic -> topic.topicArn().contains("/"));
        assertThat(sns.listSubscriptions().subscriptions())
                .noneMatch(each -> each.topicArn().contains("/"));
        assertRefused("InvalidParameter", () -> publish(application, "hi"));
        assertRefused("InvalidParameter", () -> aws.subscribe(application, "sms", newNumber(), Map.of()));
        assertRefused("InvalidParameter", () -> sns.deleteTopic(call -> call.topicArn(application)));
        assertRefused("InvalidParameter", () -> setSubscription(subscription, "FilterPolicy", json("{'a': ['b']}")));
        assertRefused("InvalidParameter", () -> sns.unsubscribe(call -> call.subscriptionArn(subscription)));
        assertThat(awaitOutcome(push(endpoint, "hi"), "kept")).contains("no sender");
    }

    @Test
    void theyHaveMetricsAndStatusLogs() {
        Map<String, String> attributes = new HashMap<>(CREDENTIALS);
        attributes.put("FailureFeedbackRoleArn", ROLE);
        String application = newApplication("ADM", attributes);
        String endpoint = newEndpoint(application, "device");
        setSms("DeliveryStatusIAMRole", ROLE);
        String number = newNumber();
        String topic = newTopic();
        aws.subscribe(topic, "sms", number, Map.of());

        assertThat(failureLog("app/ADM/" + nameOf(application), push(endpoint, "hi")))
                .contains(endpoint, "no sender");
        assertThat(failureLog("DirectPublishToPhoneNumber", text(number, "hi")))
                .contains(number)
                .doesNotContain("topicArn");
        assertThat(failureLog(nameOf(topic), publish(topic, "hi"))).contains(number, topic);
        assertThat(failures(dimension("Application", nameOf(application)), dimension("Platform", "ADM")))
                .isEqualTo(1);
        assertThat(failures(dimension("PhoneNumber", "PhoneNumberDirect"))).isPositive();
    }

    private String failureLog(String source, String messageId) {
        try (CloudWatchLogsClient logs = Clients.build(
                CloudWatchLogsClient.builder(), server.url(), TestServer.KEY_ID, TestServer.SECRET, "us-east-1")) {
            String group = "sns/us-east-1/000000000000/" + source + "/Failure";
            eventually(
                    () -> logs.describeLogGroups(call -> call.logGroupNamePrefix(group))
                            .logGroups(),
                    groups -> !groups.isEmpty());
            return eventually(
                            () -> logs.filterLogEvents(
                                            call -> call.logGroupName(group).filterPattern('"' + messageId + '"'))
                                    .events(),
                            events -> !events.isEmpty())
                    .get(0)
                    .message();
        }
    }

    private double failures(Dimension... dimensions) {
        try (CloudWatchClient watch = Clients.build(
                CloudWatchClient.builder(), server.url(), TestServer.KEY_ID, TestServer.SECRET, "us-east-1")) {
            assertThat(watch.listMetrics().metrics())
                    .anyMatch(metric -> metric.dimensions().equals(List.of(dimensions)));
            return watch
                    .getMetricStatistics(call -> call.namespace("AWS/SNS")
                            .metricName("NumberOfNotificationsFailed")
                            .dimensions(dimensions)
                            .startTime(Instant.now().minusSeconds(600))
                            .endTime(Instant.now().plusSeconds(120))
                            .period(60)
                            .statistics(Statistic.SUM))
                    .datapoints()
                    .stream()
                    .mapToDouble(point -> point.sum())
                    .sum();
        }
    }

    private static Dimension dimension(String name, String value) {
        return Dimension.builder().name(name).value(value).build();
    }
}
