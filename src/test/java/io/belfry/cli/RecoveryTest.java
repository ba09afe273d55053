package io.belfry.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.api.admin.Peek;
import io.belfry.api.admin.StartRedrive;
import io.belfry.broker.resend.ResendProgress;
import io.belfry.testing.Admin;
import io.belfry.testing.Clients;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Recovery in real processes. */
class RecoveryTest {
    @TempDir
    Path home;

    @Test
    void theDemoTellsItsWholeStoryAndLeavesNothingBehind() throws IOException, InterruptedException {
        try (BelfryProcess demo = new BelfryProcess(Main.class, home, Map.of(), List.of("demo"))) {
            assertThat(demo.exitCode()).as(demo.output()).isZero();
            assertThat(demo.output())
                    .containsSubsequence(
                            "filtered out",
                            "attempt 3 failed, status 503",
                            "ALARM: \"belfry/orders/failures\"",
                            "FAULT  KEPT_DELIVERIES",
                            "Completed: 3 delivered",
                            "Nothing is kept");
            assertThat(home.toFile().list()).hasSize(1);
        }
    }

    @Test
    void aFifoRedriveGoesOnAfterAKillInOrderAndWithoutRepeats() throws IOException {
        List<String> texts = IntStream.range(0, 100).mapToObj(i -> "m" + i).toList();
        String subscription;
        String last = null;
        try (BelfryProcess server = BelfryProcess.serve(home);
                Clients aws = server.connect();
                Admin admin = new Admin(server.url())) {
            String topic = aws.createTopic("t.fifo", Map.of("ContentBasedDeduplication", "true"));
            String queue = aws.createQueue("q.fifo", Map.of());
            subscription = aws.subscribe(topic, "sqs", aws.arnOf(queue), Map.of("RawMessageDelivery", "true"));
            for (String text : texts) {
                last = aws.sns()
                        .publish(call -> call.topicArn(topic).message(text).messageGroupId("g"))
                        .messageId();
            }
            aws.sqs()
                    .setQueueAttributes(call -> call.queueUrl(queue)
                            .attributesWithStrings(Map.of("Policy", Clients.policyAdmitting(topic))));
            admin.call(StartRedrive.OPERATION, new StartRedrive.Request(subscription, null, null, null, 50, false));
            admin.awaitRedrive(subscription, redrive -> redrive.delivered() > 0);
            server.kill();
        }
        try (BelfryProcess server = BelfryProcess.serve(home);
                Admin admin = new Admin(server.url())) {
            admin.awaitRedrive(subscription, redrive -> redrive.state() == ResendProgress.State.COMPLETED);
            assertThat(admin.kept(subscription).total()).isZero();
            assertThat(admin.call(Peek.OPERATION, new Peek.Request("q.fifo", 100)))
                    .satisfies(queue -> {
                        assertThat(queue.counts().visible()).isEqualTo(100);
                        assertThat(queue.messages()).map(Peek.Seen::body).isEqualTo(texts);
                    });
            admin.awaitOutcome(last, subscription, "delivered");
        }
    }
}
