package io.belfry.server.provision;

import io.belfry.broker.shard.RemoteStep;
import io.belfry.broker.shard.ShardState;
import io.belfry.broker.topic.Subscribers;
import io.belfry.model.Arn;

/** Subscribes an endpoint unless it is subscribed, and gives the subscription the request's attributes. */
record EnsureSubscription(Arn topic, Subscribers.Request request) implements RemoteStep<Boolean> {
    @Override
    public Boolean run(ShardState state) {
        state.topics().require(topic).subscribers().ensure(request);
        return true;
    }
}
