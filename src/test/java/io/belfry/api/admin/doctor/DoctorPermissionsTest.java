package io.belfry.api.admin.doctor;

import static io.belfry.testing.AccessKeyClient.allow;
import static io.belfry.testing.AccessKeyClient.deny;
import static io.belfry.testing.Clients.uniqueName;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.api.admin.Doctor;
import io.belfry.model.Caller;
import io.belfry.testing.AccessKeyClient;
import io.belfry.testing.Clients;
import io.belfry.testing.ServedTest;
import io.belfry.testing.TestServer;
import java.util.Map;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.cloudwatch.CloudWatchClient;

/** The doctor tells a user nothing of a resource that the user may not read. */
class DoctorPermissionsTest extends ServedTest {
    @Override
    protected String config() {
        return "limits: {disk-megabytes: 8}";
    }

    @Test
    void itNeedsEveryQueueThatTheTopicsMessagesCanReach() {
        String topic = newTopic();
        String last = newQueue();
        String middle = newQueue();
        String subscribed = aws.createQueueFor(topic, uniqueName());
        aws.subscribe(topic, "sqs", aws.arnOf(subscribed), Map.of());
        setDeadLetterQueue(subscribed, middle);
        setDeadLetterQueue(middle, last);
        setDeadLetterQueue(last, subscribed);
        send(last, "counted");

        assertThat(examine(topic, allow("*", "*"))).contains("holds 1 message");
        for (String hidden : new String[] {middle, last}) {
            assertThat(examine(topic, allow("*", "*"), deny("sqs:*", aws.arnOf(hidden))))
                    .contains("AccessDenied", "sqs:GetQueueAttributes");
        }
    }

    @Test
    void itLeavesOutAlarmsThatTheUserMayNotDescribe() {
        String topic = newTopic();
        String pager = newTopic();
        try (CloudWatchClient cloudWatch = Clients.build(
                CloudWatchClient.builder(),
                server.url(),
                TestServer.KEY_ID,
                TestServer.SECRET,
                Caller.DEFAULT_REGION)) {
            cloudWatch.putMetricAlarm(call -> call.alarmName("private-alarm")
                    .namespace("AWS/SNS")
                    .metricName("NumberOfNotificationsFailed")
                    .dimensions(
                            dimension -> dimension.name("TopicName").value(topic.substring(topic.lastIndexOf(':') + 1)))
                    .statistic("Sum")
                    .period(60)
                    .evaluationPeriods(1)
                    .threshold(1.0)
                    .comparisonOperator("GreaterThanThreshold")
                    .alarmActions(pager));
        }

        assertThat(examine(topic, allow("*", topic), allow("cloudwatch:DescribeAlarms", "*")))
                .contains("private-alarm");
        assertThat(examine(topic, allow("*", topic))).contains("findings").doesNotContain("private-alarm", pager);
    }

    @Test
    void itNamesAnotherAccountsFullQueueOnlyToThoseWhoMayReadTheMetrics() {
        try (Clients guest =
                AccessKeyClient.rootOf(server).newRoot("111111111111").clients()) {
            String queue = guest.createQueue("private-queue", Map.of());
            for (int i = 0; i < 20; i++) {
                guest.sqs().sendMessage(call -> call.queueUrl(queue).messageBody("x".repeat(250_000)));
            }
        }

        assertThat(examine(null, allow("*", "*"))).contains("private-queue");
        assertThat(examine(null, allow("*", "*"), deny("belfry:GetMetrics", "*")))
                .contains("findings")
                .doesNotContain("private-queue");
    }

    private void setDeadLetterQueue(String source, String target) {
        String redrive = json("{'maxReceiveCount':1,'deadLetterTargetArn':'" + aws.arnOf(target) + "'}");
        setQueue(source, Map.of("RedrivePolicy", redrive));
    }

    /** The answer to a new user with these statements. */
    private String examine(String topic, String... statements) {
        return AccessKeyClient.rootOf(server)
                .newUser(uniqueName(), statements)
                .tryAdmin(Doctor.OPERATION, new Doctor.Request(topic, null))
                .body();
    }
}
