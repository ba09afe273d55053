package io.belfry.api.admin;

import io.belfry.broker.topic.Subscription;
import io.belfry.broker.topic.SubscriptionSettings;
import io.belfry.common.meter.Meter;
import io.belfry.common.meter.Meters;
import io.belfry.common.meter.SubscriptionCount;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A subscription's counts. Traffic is counted since the server started.
 *
 * @param lastFailure null unless the latest delivery failed
 * @param queued what can be received from its queue; null if it has none that the caller may see
 * @param deadLetters the same for its dead-letter queue
 */
public record SubscriptionStats(
        String arn,
        String protocol,
        String endpoint,
        SubscriptionHealth condition,
        @Nullable String lastFailure,
        boolean breakerOpen,
        boolean hasFilter,
        @Nullable String deadLetterQueue,
        long filtered,
        long delivered,
        long failed,
        long waiting,
        long kept,
        @Nullable Long queued,
        @Nullable Long deadLetters) {

    static SubscriptionStats of(VisibleResources resources, Subscription subscription, SubscriptionHealth condition) {
        Meters meters = resources.meters();
        Meter<SubscriptionCount> meter = meters.find(subscription.topic(), subscription.id());
        Meters.TopicMeters ofTopic = meters.topics().get(subscription.topic());
        SubscriptionSettings settings = subscription.settings();
        return new SubscriptionStats(
                subscription.arn().toString(),
                subscription.endpoint().protocol().awsName(),
                subscription.endpoint().masked(),
                condition,
                meter.get(SubscriptionCount.FAILURES_IN_A_ROW) > 0 ? meter.lastFailure() : null,
                meter.get(SubscriptionCount.BREAKER_OPEN) > 0,
                settings.filter() != null,
                Objects.toString(settings.deadLetterQueue(), null),
                ofTopic == null ? 0 : ofTopic.filtered(subscription.id()),
                meter.get(SubscriptionCount.DELIVERED),
                meter.get(SubscriptionCount.FAILED),
                meter.get(SubscriptionCount.WAITING),
                meters.keptFor(subscription.arn()).count(),
                resources.backlogOf(subscription.endpoint().queue()),
                resources.backlogOf(settings.deadLetterQueue()));
    }
}
