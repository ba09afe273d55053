package io.belfry.api.sns;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.broker.topic.Topic;
import io.belfry.common.crypto.LinkTokens;
import io.belfry.common.wire.Result;
import io.belfry.delivery.Links;
import io.belfry.model.ErrorCode;
import io.vertx.core.Future;

/** Every notification carries this call as a link. The link has a secret, which stands in for a signature. */
final class Unsubscribe implements Action {
    @Override
    public boolean allowsUnsigned() {
        return true;
    }

    @Override
    public Future<Result> handle(Call call) {
        SubscriptionArn arn = SubscriptionArn.read(call);
        LinkTokens tokens = call.backend().keyring().tokens();
        boolean byLink = tokens.isUnsubscribeSecret(arn.id(), call.params().text(Links.SECRET));
        if (!byLink && call.signer() == null) {
            throw ErrorCode.AUTHORIZATION_ERROR.with(
                    "The link lacks its secret. Use the whole UnsubscribeURL of a newer message, or sign the request.");
        }
        String account = byLink ? null : call.caller().account();
        return call.shards().tell(arn.topic(), Result.NONE, state -> {
            Topic topic = state.topics().find(arn.topic());
            if (topic != null) {
                topic.subscribers().unsubscribe(arn.id(), account);
            }
        });
    }
}
