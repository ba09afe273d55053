package io.belfry.api.sns;

import static java.util.Objects.requireNonNullElse;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.broker.topic.Subscription;
import io.belfry.common.wire.Result;
import io.vertx.core.Future;

final class SetSubscriptionAttributes implements Action {
    @Override
    public Future<Result> handle(Call call) {
        Subscription subscription = SubscriptionArn.read(call).require(call);
        String name = Sns.required(call.params(), "AttributeName");
        String value = requireNonNullElse(call.params().text("AttributeValue"), "");
        call.permit().note(name);
        return Sns.change(
                call,
                SubscriptionArn.topicOf(call, subscription),
                Result.NONE,
                topic -> topic.subscribers().configure(subscription.id(), name, value));
    }
}
