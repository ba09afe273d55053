package io.belfry.api.cloudwatch;

import static io.belfry.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.belfry.storage.Kind;
import io.belfry.storage.Row;
import io.belfry.testing.PlainHttp;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.cloudwatch.CloudWatchClient;
import software.amazon.awssdk.services.cloudwatch.model.Datapoint;
import software.amazon.awssdk.services.cloudwatch.model.Metric;
import software.amazon.awssdk.services.cloudwatch.model.MetricDataQuery;
import software.amazon.awssdk.services.cloudwatch.model.MetricDataResult;

class MetricsTest extends Watched {
    @Test
    void statisticsShowAtOnceWhatWasPublished() {
        String topic = aws.createTopic("t", Map.of());
        for (String message : List.of("1", "123", "12345678")) {
            aws.sns().publish(call -> call.topicArn(topic).message(message));
        }
        assertThat(points("AWS/SNS", dimension("TopicName", "t"), "PublishSize", 60))
                .containsExactly(Datapoint.builder()
                        .timestamp(START)
                        .unit("Bytes")
                        .sum(12.0)
                        .sampleCount(3.0)
                        .average(4.0)
                        .minimum(1.0)
                        .maximum(8.0)
                        .build());
        assertThat(points("AWS/SNS", dimension("TopicName", "t"), "NumberOfMessagesPublished", 60))
                .extracting(Datapoint::sum, Datapoint::maximum)
                .containsExactly(tuple(3.0, 1.0));
    }

    @Test
    void theAverageOfFailuresIsTheirRate() {
        String topic = aws.createTopic("t", Map.of());
        aws.subscribe(topic, "sqs", aws.arnOf(aws.createQueueFor(topic, "open")), Map.of());
        aws.subscribe(topic, "sqs", aws.arnOf(queue("closed")), Map.of());
        aws.sns().publish(call -> call.topicArn(topic).message("m"));
        assertThat(points("AWS/SNS", dimension("TopicName", "t"), "NumberOfNotificationsFailed", 60))
                .extracting(Datapoint::sum, Datapoint::average)
                .containsExactly(tuple(1.0, 0.5));
    }

    @Test
    void aQueueReportsEachMinuteWhileItHoldsMessagesThenZeroThenNothing() {
        String queue = queue("q");
        send(queue, "a", "b");
        pass(180);
        aws.take(queue, 2);
        pass(300);
        assertThat(ofQueue("q", VISIBLE, 60)).extracting(Datapoint::sum).containsExactly(2.0, 2.0, 2.0, 0.0);
        assertThat(ofQueue("q", VISIBLE, 10).subList(0, 18)).allMatch(point -> point.maximum() == 2);
        assertThat(ofQueue("q", "ApproximateAgeOfOldestMessage", 60).get(2).maximum())
                .isBetween(120.0, 180.0);
    }

    @Test
    void aRestartWithinAMinuteAddsToItsPoint() {
        send(queue("q"), "a", "b");
        restart();
        send(queue("q"), "c");
        assertThat(ofQueue("q", SENT, 60)).extracting(Datapoint::sum).containsExactly(3.0);
    }

    @Test
    void aQueueThatIsMadeAgainCountsOn() {
        String queue = queue("q");
        send(queue, "a", "b");
        pass(10);
        send(queue, "c");
        aws.sqs().deleteQueue(call -> call.queueUrl(queue));
        send(queue("q"), "d");
        pass(10);
        assertThat(ofQueue("q", SENT, 60)).extracting(Datapoint::sum).containsExactly(4.0);
    }

    @Test
    void pointsLeaveTheStoreAfterFifteenDays() {
        String topic = aws.createTopic("t", Map.of());
        aws.sns().publish(call -> call.topicArn(topic).message("m"));
        pass(10);
        jump(Duration.ofDays(14));
        assertThat(points("AWS/SNS", dimension("TopicName", "t"), "PublishSize", 60))
                .hasSize(1);
        jump(Duration.ofDays(2));
        for (Kind kind : List.of(Kind.METRIC_MINUTE, Kind.METRIC_TEN_SECONDS, Kind.METRIC_RESOURCE)) {
            List<Row> left = new ArrayList<>();
            server.server()
                    .shards()
                    .tellFirst(state -> state.context().transaction().forEach(kind.prefix(), left::add))
                    .await();
            assertThat(left).as("%s", kind).isEmpty();
        }
    }

    @Test
    void theListHasTheUsedResourcesOfTheCallersRegionInPages() {
        queue("idle");
        IntStream.range(0, 60).forEach(i -> send(queue("q" + i), "m"));
        List<Metric> all = watch.listMetricsPaginator().metrics().stream().toList();
        assertThat(all).hasSize(60 * 9).doesNotHaveDuplicates();
        assertThat(watch.listMetrics().nextToken()).isNotNull();
        assertThat(watch.listMetrics(call -> call.metricName(SENT)
                                .dimensions(filter -> filter.name("QueueName").value("q7")))
                        .metrics())
                .containsExactly(sentTo("q7").metricStat().metric());
        try (CloudWatchClient elsewhere = clientIn("eu-west-1")) {
            assertThat(elsewhere.listMetrics().metrics()).isEmpty();
        }
    }

    @Test
    void metricMathFollowsAws() {
        sendOverThreeMinutes();
        Map.of(
                        "a + b * 2", List.of(5.0, 2.0, 4.0),
                        "-(a - 1) / 2", List.of(0.0, -0.5, -1.5),
                        "a / b", List.of(0.5),
                        "FILL(b, 7)", List.of(2.0, 7.0, 7.0),
                        "FILL(b, REPEAT)", List.of(2.0, 2.0, 2.0),
                        "IF(a > 1 AND a <= 2, 10, a)", List.of(1.0, 10.0, 4.0),
                        "IF(a != 2, b)", List.of(2.0, 0.0),
                        "DIFF(a)", List.of(1.0, 2.0))
                .forEach((text, expected) -> assertThat(data(1000, "TimestampAscending", expression("e", text)))
                        .as(text)
                        .isEqualTo(expected));
    }

    @Test
    void pagesOfDataJoinUpInEitherOrder() {
        sendOverThreeMinutes();
        assertThat(data(1, "TimestampAscending", expression("e", "a"))).containsExactly(1.0, 2.0, 4.0);
        assertThat(data(2, "TimestampDescending", expression("e", "a"))).containsExactly(4.0, 2.0, 1.0);
    }

    @Test
    void badExpressionsAreRefusedWithTheirCause() {
        Map.of(
                        "SEARCH('x')",
                        "'SEARCH'",
                        "a +",
                        "ends too early",
                        "a b",
                        "'b'",
                        "nope",
                        "No query has the id nope",
                        "e + 1",
                        "circle",
                        "1 + 1",
                        "uses no metric",
                        "(".repeat(2000),
                        "nested")
                .forEach((text, cause) -> assertRefused(
                        "ValidationError", cause, () -> data(1, "TimestampAscending", expression("e", text))));
    }

    @Test
    void queryAndJsonGiveTheSamePoint() {
        send(queue("q"), "a", "b");
        PlainHttp.Reply xml = PlainHttp.form(
                server.url(),
                "GetMetricStatistics",
                "Namespace",
                "AWS/SQS",
                "MetricName",
                SENT,
                "Dimensions.member.1.Name",
                "QueueName",
                "Dimensions.member.1.Value",
                "q",
                "Statistics.member.1",
                "Sum",
                "StartTime",
                "2030-01-01T01:00:00+01:00",
                "EndTime",
                "2030-01-01T00:01:00.000Z",
                "Period",
                "60");
        assertThat(xml.xml("//Datapoints/member/Sum")).isEqualTo("2.0");
        assertThat(xml.xml("//Datapoints/member/Timestamp")).isEqualTo("2030-01-01T00:00:00Z");
        PlainHttp.Reply json = PlainHttp.send(
                "POST", server.url(), Map.of("X-Amz-Target", "GraniteServiceVersion20100801.GetMetricStatistics"), """
                {"Namespace": "AWS/SQS", "MetricName": "NumberOfMessagesSent", "Statistics": ["Sum"], "Period": 60,
                 "Dimensions": [{"Name": "QueueName", "Value": "q"}], "StartTime": 1893456000.5, "EndTime": 1893456060}
                """);
        assertThat(json.body()).contains("{\"Timestamp\":1893456000.000,\"Sum\":2.0,\"Unit\":\"Count\"}");
    }

    @Test
    void brokenCborIsRefusedInCbor() {
        for (String body : List.of("x", "\u0001", "zzzzzzzz")) {
            PlainHttp.Reply reply = PlainHttp.send(
                    "POST",
                    server.url() + "/service/GraniteServiceVersion20100801/operation/ListMetrics",
                    Map.of("Smithy-Protocol", "rpc-v2-cbor"),
                    body);
            assertThat(reply.status()).isEqualTo(400);
            assertThat(reply.head()).contains("rpc-v2-cbor", "MalformedInput;Sender");
        }
    }

    /** The queue "a" gets 1, 2 and 4 messages. The queue "b" gets 2 in the first minute, and is then idle. */
    private void sendOverThreeMinutes() {
        send(queue("b"), "m", "m");
        aws.take(queue("b"), 2);
        for (int count : List.of(1, 2, 4)) {
            send(queue("a"), Collections.nCopies(count, "m").toArray(String[]::new));
            pass(60);
        }
    }

    private List<Double> data(int pageSize, String order, MetricDataQuery query) {
        return watch
                .getMetricDataPaginator(call -> call.metricDataQueries(query, sentTo("a"), sentTo("b"))
                        .startTime(START)
                        .endTime(START.plusSeconds(180))
                        .maxDatapoints(pageSize)
                        .scanBy(order))
                .metricDataResults()
                .stream()
                .map(MetricDataResult::values)
                .flatMap(List::stream)
                .toList();
    }
}
