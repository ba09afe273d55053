package io.belfry.api.sns;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.broker.topic.DirectTopic;
import io.belfry.common.wire.Result;
import io.belfry.model.Arn;
import io.belfry.model.Caller;
import io.vertx.core.Future;

/** The caller's subscriptions in this region, to any account's topics. */
final class ListSubscriptions implements Action {
    @Override
    public Future<Result> handle(Call call) {
        Caller caller = call.caller();
        String prefix = "arn:" + Arn.partitionOf(caller.region()) + ":sns:" + caller.region() + ":";
        var from = SubscriptionListing.Position.read(call, prefix);
        return SubscriptionListing.answer(
                call.catalog().topics().list(prefix, from.topic()),
                from,
                subscription -> subscription.owner().equals(caller.account()) && !DirectTopic.is(subscription.topic()));
    }
}
