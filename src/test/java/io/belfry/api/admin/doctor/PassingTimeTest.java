package io.belfry.api.admin.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.api.admin.Peek;
import io.belfry.config.Config;
import io.belfry.model.Clock;
import io.belfry.server.ServerOptions;
import io.belfry.testing.Admin;
import io.belfry.testing.Clients;
import io.belfry.testing.TestServer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Findings that need a clock that can jump, or a server of another kind. */
class PassingTimeTest implements Clock {
    private final AtomicLong ahead = new AtomicLong();

    @Override
    public long wallMillis() {
        return SYSTEM.wallMillis() + ahead.get();
    }

    @Override
    public long monotonicMillis() {
        return SYSTEM.monotonicMillis() + ahead.get();
    }

    @Test
    void aRawSwitchIsForgottenAfterADayAndExpiredMessagesAreNoticed(@TempDir Path data) {
        try (TestServer server = new TestServer(new ServerOptions(
                        "127.0.0.1",
                        0,
                        data,
                        true,
                        ServerOptions.Mode.DEV_LENIENT,
                        Config.DEFAULT,
                        this,
                        TestServer.ENVIRONMENT::get));
                Admin admin = new Admin(server.url())) {
            Clients aws = server.clients();
            String topic = aws.createTopic("t", Map.of());
            String queue = aws.createQueue("q", Map.of("MessageRetentionPeriod", "60"));
            String subscription = aws.subscribe(topic, "sqs", aws.arnOf(queue), Map.of());
            aws.sns()
                    .setSubscriptionAttributes(call -> call.subscriptionArn(subscription)
                            .attributeName("RawMessageDelivery")
                            .attributeValue("true"));
            aws.sns().publish(call -> call.topicArn(topic).message("m"));
            assertThat(admin.doctor(null).healthy()).isTrue();
            assertThat(admin.doctor(null).counts())
                    .containsKeys(Problem.POLICY_NOT_ENFORCED, Problem.RAW_DELIVERY_SWITCHED);

            ahead.set(Duration.ofDays(1).toMillis());
            assertThat(admin.call(Peek.OPERATION, new Peek.Request("q", null)).messages())
                    .isEmpty();
            assertThat(admin.doctor(null).counts())
                    .containsEntry(Problem.MESSAGES_EXPIRED, 1L)
                    .doesNotContainKey(Problem.RAW_DELIVERY_SWITCHED);
        }
    }
}
