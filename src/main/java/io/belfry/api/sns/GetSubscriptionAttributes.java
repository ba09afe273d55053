package io.belfry.api.sns;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.api.PolicyResource;
import io.belfry.broker.topic.Subscription;
import io.belfry.broker.topic.SubscriptionSettings;
import io.belfry.broker.topic.TopicSettings;
import io.belfry.common.wire.Result;
import io.belfry.model.AttributeChanges;
import io.vertx.core.Future;
import java.util.LinkedHashMap;
import java.util.Map;

final class GetSubscriptionAttributes implements Action {
    @Override
    public Future<Result> handle(Call call) {
        Subscription subscription = SubscriptionArn.read(call).require(call);
        Map<String, String> all = new LinkedHashMap<>(subscription.settings().attributes());
        if (subscription.settings().filter() == null) {
            all.remove(SubscriptionSettings.FILTER_SCOPE);
        }
        all.put("SubscriptionArn", subscription.arn().toString());
        all.put("TopicArn", subscription.topic().toString());
        all.put("Owner", subscription.owner());
        all.put("SubscriptionPrincipal", subscription.subscribedBy().principal());
        all.put("Protocol", subscription.endpoint().protocol().awsName());
        all.put(
                "Endpoint",
                mayChange(call, subscription)
                        ? subscription.endpoint().address()
                        : subscription.endpoint().masked());
        all.put("PendingConfirmation", Boolean.toString(subscription.status() == Subscription.Status.PENDING));
        all.put(
                "ConfirmationWasAuthenticated",
                Boolean.toString(subscription.state().trust() != Subscription.Trust.UNSIGNED));
        if (subscription.endpoint().protocol().isHttp()) {
            TopicSettings topic =
                    SubscriptionArn.topicOf(call, subscription).info().settings();
            all.put(
                    "EffectiveDeliveryPolicy",
                    subscription.deliveryPolicy(topic).json());
        }
        AttributeChanges.show(
                all,
                "ReplayStatus",
                subscription.replay(),
                replay -> replay.status().awsName());
        return Future.succeededFuture(out -> out.textMap(Sns.ATTRIBUTES, all));
    }

    /** Such a caller reads a URL with its password, so that a tool which manages the subscription sees what it wrote. */
    private static boolean mayChange(Call call, Subscription subscription) {
        PolicyResource topic = PolicyResource.find(call.catalog(), subscription.topic());
        return call.permit().who().refusalByIdentity("SNS:SetSubscriptionAttributes", topic) == null;
    }
}
