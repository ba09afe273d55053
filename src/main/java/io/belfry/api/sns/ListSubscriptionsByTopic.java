package io.belfry.api.sns;

import io.belfry.api.Access;
import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.broker.topic.TopicView;
import io.belfry.common.wire.Result;
import io.vertx.core.Future;
import java.util.List;

final class ListSubscriptionsByTopic implements Action {
    @Override
    public Future<Result> handle(Call call) {
        TopicView topic = Sns.topic(call, Access.Reach.SHAREABLE);
        var from = SubscriptionListing.Position.read(call, topic.info().arn().toString());
        return SubscriptionListing.answer(List.of(topic), from, subscription -> true);
    }
}
