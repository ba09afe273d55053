package io.belfry.api.admin;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.api.admin.doctor.Problem;
import io.belfry.broker.shard.Shards;
import io.belfry.config.Config;
import io.belfry.model.Arn;
import io.belfry.model.Clock;
import io.belfry.server.ServerOptions;
import io.belfry.testing.Admin;
import io.belfry.testing.Clients;
import io.belfry.testing.Configured;
import io.belfry.testing.PlainHttp;
import io.belfry.testing.TestServer;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What an operator sees of a message whose queue's shard is away. */
class StuckOutboxTest implements Clock {
    private final AtomicLong skipped = new AtomicLong();

    @Override
    public long wallMillis() {
        return SYSTEM.wallMillis() + skipped.get();
    }

    @Override
    public long monotonicMillis() {
        return SYSTEM.monotonicMillis() + skipped.get();
    }

    @Override
    public long outsideMillis() {
        return SYSTEM.wallMillis();
    }

    @Test
    void theTraceTheDoctorTheTotalsAndTheMetricsShowIt(@TempDir Path data) {
        Config config = Config.parse("shards: 2", variable -> null);
        try (TestServer server = new TestServer(new ServerOptions(
                        "127.0.0.1",
                        0,
                        data,
                        false,
                        ServerOptions.Mode.DEV,
                        config,
                        this,
                        TestServer.ENVIRONMENT::get));
                Admin admin = new Admin(server.url())) {
            Shards shards = server.server().shards();
            Clients aws = server.clients();
            String name = nameOn(shards, 0, Configured.TOPIC);
            String topic = aws.createTopic(name, Map.of());
            String queue = aws.createQueueFor(topic, nameOn(shards, 1, Configured.QUEUE));
            String subscription = aws.subscribe(topic, "sqs", aws.arnOf(queue), Map.of());
            shards.host().release(1);

            String id = Configured.publish(aws, name, "stuck");

            assertThat(admin.doctor(topic).counts()).doesNotContainKey(Problem.OUTBOX_STUCK);
            skipped.set(120_000);
            assertThat(admin.awaitOutcome(id, subscription, "waiting").detail()).contains("outbox for shard 1");
            assertThat(admin.finding(topic, Problem.OUTBOX_STUCK).detail()).contains("Shard 1", "1 message");
            DescribeTotals.OfOutboxes totals = admin.call(DescribeTotals.OPERATION, new DescribeTotals.Request())
                    .outboxes();
            assertThat(totals.messages()).isOne();
            assertThat(totals.oldestSeconds()).isGreaterThanOrEqualTo(120);
            assertThat(PlainHttp.send("GET", server.url() + "/metrics", Map.of(), "")
                            .body())
                    .contains("belfry_outbox_messages 1\n")
                    .containsPattern("belfry_outbox_oldest_message_age_seconds \\d{3}\\b");
        }
    }

    private static String nameOn(Shards shards, int shard, String arnPrefix) {
        return IntStream.range(0, 10)
                .mapToObj(i -> "name" + i)
                .filter(name -> shards.catalog().shardOf(Arn.parse(arnPrefix + name)) == shard)
                .findFirst()
                .orElseThrow();
    }
}
