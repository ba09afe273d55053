package io.belfry.broker.topic;

import io.belfry.broker.state.Directory;
import io.belfry.model.Arn;
import io.belfry.model.Ids;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The two parts of a subscription's ARN. */
public record SubscriptionName(Arn topic, UUID id) {

    /** Null unless the ARN is a topic's, a colon and an id. */
    public static @Nullable SubscriptionName of(Arn arn) {
        int colon = arn.resource().indexOf(':');
        UUID id = colon < 0 ? null : Ids.tryParse(arn.resource().substring(colon + 1));
        return id == null
                ? null
                : new SubscriptionName(
                        Arn.of(
                                "sns",
                                arn.region(),
                                arn.account(),
                                arn.resource().substring(0, colon)),
                        id);
    }

    public Arn arn() {
        return Subscription.arnOf(topic, id);
    }

    public @Nullable Subscription findIn(Directory<TopicView> topics) {
        TopicView view = topics.get(topic);
        return view == null ? null : view.subscription(id);
    }

    /** The topic of a subscription's ARN. Any other ARN is returned as it is. */
    public static Arn topicOf(Arn subscription) {
        SubscriptionName name = of(subscription);
        return name == null ? subscription : name.topic;
    }
}
