package io.belfry.api;

import io.belfry.broker.queue.QueueInfo;
import io.belfry.broker.shard.Catalog;
import io.belfry.broker.topic.SubscriptionName;
import io.belfry.broker.topic.TopicInfo;
import io.belfry.broker.topic.TopicView;
import io.belfry.model.Arn;
import io.belfry.model.Tags;
import io.belfry.policy.access.Policy;
import org.jspecify.annotations.Nullable;

/**
 * A resource's ARN, policy and tags, which is all that an access check needs.
 *
 * @param tags null if they are not known here; a condition on them then counts against the caller
 */
public record PolicyResource(
        Arn arn, @Nullable Policy policy, @Nullable Tags tags) {
    /** One that has no policy and no tags, or does not exist. */
    public static PolicyResource plain(Arn arn) {
        return new PolicyResource(arn, null, Tags.NONE);
    }

    public static PolicyResource of(QueueInfo queue) {
        return new PolicyResource(queue.arn(), queue.settings().policy(), queue.tags());
    }

    public static PolicyResource of(TopicInfo topic) {
        return new PolicyResource(topic.arn(), topic.settings().policy(), topic.tags());
    }

    /** The queue or topic with this ARN. A subscription stands for its topic. */
    public static PolicyResource find(Catalog catalog, Arn arn) {
        SubscriptionName subscription = SubscriptionName.of(arn);
        Arn named = subscription == null ? arn : subscription.topic();
        QueueInfo queue = catalog.queues().get(named);
        TopicView topic = catalog.topics().get(named);
        if (queue != null) {
            return of(queue);
        }
        return topic == null ? plain(named) : of(topic.info());
    }
}
