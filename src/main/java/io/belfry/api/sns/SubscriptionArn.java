package io.belfry.api.sns;

import io.belfry.api.Call;
import io.belfry.api.PolicyResource;
import io.belfry.broker.topic.SnsErrors;
import io.belfry.broker.topic.Subscription;
import io.belfry.broker.topic.TopicView;
import io.belfry.model.Arn;
import io.belfry.model.ErrorCode;
import io.belfry.model.Ids;
import java.util.UUID;

/** The two parts of a subscription's ARN. */
record SubscriptionArn(Arn topic, UUID id) {

    /**
     * Reads {@code SubscriptionArn}, and throws unless the caller's identity policies allow the action on its topic.
     */
    static SubscriptionArn read(Call call) {
        Arn arn = Sns.arn(call, "SubscriptionArn");
        int colon = arn.resource().indexOf(':');
        UUID id = colon < 0 ? null : Ids.tryParse(arn.resource().substring(colon + 1));
        if (id == null) {
            throw SnsErrors.invalid("SubscriptionId");
        }
        Arn topic = Arn.of("sns", arn.region(), arn.account(), arn.resource().substring(0, colon));
        call.permit().requireOfIdentity(PolicyResource.find(call.catalog(), topic));
        return new SubscriptionArn(topic, id);
    }

    /** The subscription, if it exists and the caller owns it or its topic. */
    Subscription require(Call call) {
        TopicView view = call.catalog().topics().get(topic);
        Subscription subscription = view == null ? null : view.subscription(id);
        if (subscription == null) {
            throw SnsErrors.noSuchSubscription();
        }
        if (!subscription.isManagedBy(call.caller().account())) {
            throw ErrorCode.AUTHORIZATION_ERROR.with(
                    "Only the owner of the subscription or of its topic may call " + call.action() + ".");
        }
        return subscription;
    }

    /**
     * The subscription's topic. It may be a direct topic, since the owner can pause that subscription or give it a
     * dead-letter queue.
     */
    static TopicView topicOf(Call call, Subscription subscription) {
        TopicView view = call.catalog().topics().get(subscription.topic());
        if (view == null) {
            throw SnsErrors.noSuchTopic();
        }
        return view;
    }
}
