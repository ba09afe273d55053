package io.belfry.api.cloudwatch;

import io.belfry.config.Config;
import io.belfry.model.Clock;
import io.belfry.server.ServerOptions;
import io.belfry.testing.Clients;
import io.belfry.testing.TestServer;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.cloudwatch.CloudWatchClient;
import software.amazon.awssdk.services.cloudwatch.model.Datapoint;
import software.amazon.awssdk.services.cloudwatch.model.Dimension;
import software.amazon.awssdk.services.cloudwatch.model.MetricAlarm;
import software.amazon.awssdk.services.cloudwatch.model.MetricDataQuery;
import software.amazon.awssdk.services.cloudwatch.model.PutMetricAlarmRequest;

/** A server for each test, whose time moves only when told, and the SDK's CloudWatch client, which speaks CBOR. */
abstract class Watched implements Clock {
    static final Instant START = Instant.parse("2030-01-01T00:00:00Z");
    static final String VISIBLE = "ApproximateNumberOfMessagesVisible";
    static final String SENT = "NumberOfMessagesSent";

    private final AtomicLong elapsed = new AtomicLong();

    /** How far the wall clock is wrong. */
    volatile Duration clockError = Duration.ZERO;

    @TempDir
    Path data;

    TestServer server;
    Clients aws;
    CloudWatchClient watch;

    @Override
    public long wallMillis() {
        return START.plus(clockError).toEpochMilli() + elapsed.get();
    }

    @Override
    public long monotonicMillis() {
        return elapsed.get();
    }

    @BeforeEach
    void start() {
        server = new TestServer(new ServerOptions(
                "127.0.0.1",
                0,
                data,
                false,
                ServerOptions.Mode.DEV,
                Config.DEFAULT,
                this,
                TestServer.ENVIRONMENT::get));
        aws = server.clients();
        watch = clientIn("us-east-1");
    }

    @AfterEach
    void stop() {
        watch.close();
        server.close();
    }

    void restart() {
        stop();
        start();
    }

    CloudWatchClient clientIn(String region) {
        return CloudWatchClient.builder()
                .endpointOverride(URI.create(server.url()))
                .region(Region.of(region))
                .credentialsProvider(StaticCredentialsProvider.create(
                        AwsBasicCredentials.create(TestServer.KEY_ID, TestServer.SECRET)))
                .build();
    }

    /** Ticks at the end of every ten seconds. */
    void pass(int seconds) {
        for (int passed = 0; passed < seconds; passed += 10) {
            jump(Duration.ofSeconds(10));
        }
    }

    void jump(Duration by) {
        elapsed.addAndGet(by.toMillis());
        server.server().monitor().tick();
    }

    String queue(String name) {
        return aws.createQueue(name, Map.of());
    }

    void send(String queue, String... bodies) {
        for (String body : bodies) {
            aws.sqs().sendMessage(call -> call.queueUrl(queue).messageBody(body));
        }
    }

    static Dimension dimension(String name, String value) {
        return Dimension.builder().name(name).value(value).build();
    }

    /** Over the first ten minutes. */
    List<Datapoint> ofQueue(String name, String metric, int period) {
        return points("AWS/SQS", dimension("QueueName", name), metric, period);
    }

    List<Datapoint> points(String namespace, Dimension dimension, String metric, int period) {
        return watch.getMetricStatistics(call -> call.namespace(namespace)
                        .metricName(metric)
                        .dimensions(dimension)
                        .startTime(START)
                        .endTime(START.plusSeconds(600))
                        .period(period)
                        .statisticsWithStrings("Sum", "SampleCount", "Average", "Minimum", "Maximum"))
                .datapoints();
    }

    static MetricDataQuery sentTo(String queue) {
        return MetricDataQuery.builder()
                .id(queue)
                .returnData(false)
                .metricStat(stat -> stat.period(60)
                        .stat("Sum")
                        .metric(metric ->
                                metric.namespace("AWS/SQS").metricName(SENT).dimensions(dimension("QueueName", queue))))
                .build();
    }

    static MetricDataQuery expression(String id, String text) {
        return MetricDataQuery.builder().id(id).expression(text).build();
    }

    /** On a sum of at least one over a minute, for the queue "q". */
    void putAlarm(String name, String metric, Consumer<PutMetricAlarmRequest.Builder> changes) {
        watch.putMetricAlarm(call -> changes.accept(call.alarmName(name)
                .namespace("AWS/SQS")
                .metricName(metric)
                .dimensions(dimension("QueueName", "q"))
                .statistic("Sum")
                .period(60)
                .evaluationPeriods(1)
                .comparisonOperator("GreaterThanOrEqualToThreshold")
                .threshold(1.0)));
    }

    MetricAlarm alarm(String name) {
        return watch.describeAlarms(call -> call.alarmNames(name))
                .metricAlarms()
                .get(0);
    }

    String state(String name) {
        return alarm(name).stateValueAsString();
    }
}
