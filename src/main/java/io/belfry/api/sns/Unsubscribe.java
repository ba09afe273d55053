package io.belfry.api.sns;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.broker.topic.Topic;
import io.belfry.common.model.Caller;
import io.belfry.common.wire.Result;
import io.vertx.core.Future;

/** Every notification carries this call as a link, so it needs no signature. */
final class Unsubscribe implements Action {
    @Override
    public boolean allowsUnsigned() {
        return true;
    }

    @Override
    public Future<Result> handle(Call call) {
        SubscriptionArn arn = SubscriptionArn.read(call);

        Caller signer = call.signer();
        return call.shards().tell(arn.topic(), Result.NONE, state -> {
            Topic topic = state.topics().find(arn.topic());
            if (topic != null) {
                topic.subscribers().unsubscribe(arn.id(), signer == null ? null : signer.account());
            }
        });
    }
}
