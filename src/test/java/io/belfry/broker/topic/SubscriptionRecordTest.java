package io.belfry.broker.topic;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.broker.topic.Subscription.State;
import io.belfry.broker.topic.Subscription.Status;
import io.belfry.broker.topic.Subscription.Trust;
import io.belfry.model.Arn;
import io.belfry.model.Protocol;
import io.belfry.policy.access.CallerConnection;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SubscriptionRecordTest {
    private static final String GUEST = "arn:aws:iam::111111111111:user/eve";

    @Test
    void aQueueThatItsOwnerTookOverInFormatOneLosesTheGuestsDeadLetterQueue() {
        Subscription read = inFormatOne("111111111111");

        assertThat(read.settings().deadLetterQueue()).isNull();
        assertThat(read.subscribedBy()).isEqualTo(new SubscribedBy(GUEST, null, false));
        assertThat(EndpointClaim.isStronger(read.owner(), read)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"000000000000", "222222222222"})
    void aDeadLetterQueueOfTheOwnerOrOfTheTopicsAccountStays(String account) {
        assertThat(inFormatOne(account).settings().deadLetterQueue()).hasToString(deadLetterQueueOf(account));
    }

    @Test
    void whoSubscribedAndWhenItWasCancelledAreStored() {
        Subscription written = inFormatOne("000000000000")
                .withSubscribedBy(new SubscribedBy(GUEST, new CallerConnection("192.0.2.7", true), true))
                .withState(new State(Status.CANCELLED, Trust.SIGNED, 5, 1_900_000_000_000L));

        assertThat(Subscription.decode(new RecordReader(written.encode().toBytes())))
                .isEqualTo(written);
    }

    /** A guest subscribed a queue of the account 222222222222, which owns the subscription by now. */
    private static Subscription inFormatOne(String deadLetterAccount) {
        RecordWriter stored = new RecordWriter()
                .arn(Arn.parse("arn:aws:sns:us-east-1:000000000000:orders"))
                .uuid(new UUID(1, 2))
                .number(3)
                .choice(Protocol.SQS)
                .text("arn:aws:sqs:us-east-1:222222222222:jobs")
                .text("222222222222")
                .text(GUEST)
                .textMap(Map.of(
                        "RedrivePolicy", "{\"deadLetterTargetArn\":\"" + deadLetterQueueOf(deadLetterAccount) + "\"}"))
                .choice(Status.CONFIRMED)
                .choice(Trust.SIGNED)
                .number(4)
                .flag(false)
                .number(0);
        return Subscription.decode(new RecordReader(stored.toBytes()));
    }

    private static String deadLetterQueueOf(String account) {
        return "arn:aws:sqs:us-east-1:" + account + ":dead";
    }
}
