package io.belfry.api.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.common.meter.GuardMeters;
import io.belfry.config.Config;
import io.belfry.config.Quota;
import io.belfry.model.Caller;
import io.belfry.model.SetupException;
import io.belfry.server.ServerOptions;
import io.belfry.testing.Clients;
import io.belfry.testing.PlainHttp;
import io.belfry.testing.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.services.cloudwatchlogs.CloudWatchLogsClient;

class QuotasTest {
    private static final Caller CALLER = Caller.root(Caller.DEFAULT_ACCOUNT, "us-east-1");

    private final StillClock clock = new StillClock();

    @TempDir
    Path home;

    @Test
    void aBurstPassesAndThenTheRate() {
        Quotas quotas = quotas(new Quota("sqs:*", null, null, 100, 20));

        assertThat(passing(quotas, "sqs:SendMessage", CALLER)).isEqualTo(20);
        clock.advance(50);
        assertThat(passing(quotas, "sqs:ReceiveMessage", CALLER)).isEqualTo(5);
        clock.advance(60_000);
        assertThat(passing(quotas, "sqs:SendMessage", CALLER)).isEqualTo(20);
        assertThat(passing(quotas, "SNS:Publish", CALLER)).isEqualTo(1000);
    }

    @Test
    void eachAccountAndRegionHasItsOwnAndTheFirstQuotaCounts() {
        Quotas quotas =
                quotas(new Quota("sns:publish", "111111111111", "eu-west-1", 50, 50), new Quota("*", null, null, 3, 3));

        assertThat(Stream.of(
                                CALLER,
                                Caller.root(CALLER.account(), "eu-west-1"),
                                Caller.root("111111111111", "us-east-1"),
                                Caller.root("111111111111", "eu-west-1"))
                        .map(caller -> passing(quotas, "SNS:Publish", caller)))
                .containsExactly(3L, 3L, 3L, 50L);
    }

    @Test
    void inventingRegionsFillsNoMemory() {
        Quotas quotas = quotas(new Quota("*", null, null, 1, 1));
        IntPredicate passes =
                region -> quotas.take("sqs:ListQueues", Caller.root(CALLER.account(), "r" + region)) == null;

        assertThat(IntStream.range(0, 2 * Quotas.MAX_BUCKETS).filter(passes).count())
                .isEqualTo(Quotas.MAX_BUCKETS + 1);
        clock.advance(2000);
        assertThat(IntStream.range(-5, 0).filter(passes).count()).isEqualTo(5);
    }

    @Test
    void sdksKnowTheRefusalsAsThrottlingAndTheMetricsCountThem() throws IOException {
        try (TestServer server = serve(
                        "{metrics: {token: t}, quotas: [{action: 'sns:Publish', per-second: 2}, {action: 'sqs:List*', per-second: 1}, {action: 'logs:*', per-second: 1}]}");
                CloudWatchLogsClient logs = Clients.build(
                        CloudWatchLogsClient.builder(),
                        server.url(),
                        TestServer.KEY_ID,
                        TestServer.SECRET,
                        "us-east-1")) {
            Clients aws = server.clients();
            String topic = aws.createTopic("t", Map.of());
            aws.sns()
                    .publishBatch(call -> call.topicArn(topic)
                            .publishBatchRequestEntries(
                                    entry -> entry.id("a").message("x"),
                                    entry -> entry.id("b").message("x")));
            aws.sqs().listQueues();
            logs.describeLogGroups();

            assertThrottled(
                    "Throttling",
                    () -> aws.sns().publish(call -> call.topicArn(topic).message("x")));
            assertThrottled("RequestThrottled", () -> aws.sqs().listQueues());
            assertThrottled("ThrottlingException", logs::describeLogGroups);
            clock.advance(500);
            aws.sns().publish(call -> call.topicArn(topic).message("x"));

            assertThat(PlainHttp.send("GET", server.url() + "/metrics", Map.of("Authorization", "Bearer t"), "")
                            .body())
                    .contains("belfry_quota_throttled_total{quota=\"sns:Publish\",account=\"000000000000\"} 1\n");
        }
    }

    @Test
    void aQuotaForNoActionStopsTheStart() {
        assertThatThrownBy(() -> serve("quotas: [{action: 'sns:Publsh', per-second: 2}]"))
                .isInstanceOf(SetupException.class)
                .hasMessageContaining("sns:Publsh covers no action");
    }

    private static void assertThrottled(String code, ThrowingCallable call) {
        assertThatExceptionOfType(AwsServiceException.class).isThrownBy(call).satisfies(error -> {
            assertThat(error.awsErrorDetails().errorCode()).isEqualTo(code);
            assertThat(error.isThrottlingException()).isTrue();
        });
    }

    private TestServer serve(String yaml) throws IOException {
        Config config = Config.load(Files.writeString(home.resolve("belfry.yaml"), yaml), name -> null);
        return new TestServer(new ServerOptions(
                "127.0.0.1", 0, home, true, ServerOptions.Mode.PRODUCTION, config, clock, TestServer.ENVIRONMENT::get));
    }

    private Quotas quotas(Quota... quotas) {
        return new Quotas(List.of(quotas), clock, new GuardMeters());
    }

    private static long passing(Quotas quotas, String action, Caller caller) {
        return IntStream.range(0, 1000)
                .filter(call -> quotas.take(action, caller) == null)
                .count();
    }
}
