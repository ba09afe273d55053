package io.belfry.api.admin;

import io.belfry.broker.topic.ArchivePolicy;
import io.belfry.broker.topic.Subscription;
import io.belfry.broker.topic.TopicView;
import io.belfry.common.meter.Meters;
import io.belfry.common.meter.SubscriptionCount;
import io.belfry.common.meter.TopicCount;
import io.belfry.model.Arn;
import org.jspecify.annotations.Nullable;

/**
 * A topic's counts, and the sums of its subscriptions'. Traffic is counted since the server started.
 *
 * @param failing subscriptions whose latest delivery failed
 */
public record TopicStats(
        String arn,
        @Nullable Integer archiveDays,
        int subscriptions,
        int failing,
        long published,
        long delivered,
        long failed,
        long waiting,
        long kept) {

    static TopicStats of(Meters meters, TopicView topic) {
        Arn arn = topic.info().arn();
        int failing = 0;
        long waiting = 0;
        long kept = 0;
        for (Subscription subscription : topic.subscriptionsFrom(0)) {
            failing += SubscriptionHealth.of(meters, subscription) == SubscriptionHealth.FAILING ? 1 : 0;
            waiting += meters.find(arn, subscription.id()).get(SubscriptionCount.WAITING);
            kept += meters.keptFor(subscription.arn()).count();
        }
        ArchivePolicy archive = topic.info().settings().archive();
        return new TopicStats(
                arn.toString(),
                archive == null ? null : archive.retentionDays(),
                topic.confirmedCount() + topic.pendingCount(),
                failing,
                meters.read(arn, TopicCount.PUBLISHED),
                meters.read(arn, TopicCount.DELIVERED),
                meters.read(arn, TopicCount.FAILED),
                waiting,
                kept);
    }
}
