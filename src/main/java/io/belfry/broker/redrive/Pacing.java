package io.belfry.broker.redrive;

import static java.util.Objects.requireNonNullElse;

import io.belfry.broker.state.ShardContext;
import io.belfry.broker.topic.Subscription;
import io.belfry.broker.topic.TopicView;
import io.belfry.common.model.Protocol;
import org.jspecify.annotations.Nullable;

/**
 * How much a redrive sends at once, and how often.
 *
 * @param perSecond 0 for as fast as it goes
 */
record Pacing(int sliceSize, int perSecond) {
    /** An endpoint gets a whole slice at once. */
    private static final int ENDPOINT_SLICE = 32;

    /** A slice that goes to the whole topic is fanned out in one turn. */
    private static final int MAX_COPIES = 5000;

    private static final int SLICES_PER_SECOND = 10;

    /** @param recipient null for the whole topic */
    static Pacing of(Order order, TopicView topic, @Nullable Subscription recipient) {
        int rate = order.perSecond();
        int most = ShardContext.SLICE;
        if (recipient == null) {
            most = Math.min(most, MAX_COPIES / (1 + topic.confirmedCount() + topic.pendingCount()));
        } else if (recipient.endpoint().protocol() != Protocol.SQS) {
            // A stream writes each slice as one object.
            most = recipient.endpoint().protocol() == Protocol.FIREHOSE ? most : ENDPOINT_SLICE;
            rate = rate > 0
                    ? rate
                    : requireNonNullElse(
                            recipient.deliveryPolicy(topic.info().settings()).maxReceivesPerSecond(), 0);
        }
        return new Pacing(Math.max(1, rate == 0 ? most : Math.min(most, rate / SLICES_PER_SECOND)), rate);
    }

    /** How long that many messages should take. It is rounded up, since the rate is a limit. */
    long millisFor(int messages) {
        return perSecond == 0 ? 0 : (1000L * messages + perSecond - 1) / perSecond;
    }
}
