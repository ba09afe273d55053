package io.belfry.api.admin;

import io.belfry.broker.topic.SubscriptionName;
import io.vertx.core.Future;
import org.jspecify.annotations.Nullable;

/** Ends a subscription to one of the caller's topics for good. Unlike SNS's Unsubscribe, it also ends a pending one. */
public final class RemoveSubscription implements AdminAction<RemoveSubscription.Request, RemoveSubscription.Answer> {
    public static final Operation<Request, Answer> OPERATION =
            new Operation<>("RemoveSubscription", Request.class, Answer.class);

    public record Request(@Nullable String subscription) {}

    /** @param removed false if the topic had no such subscription */
    public record Answer(boolean removed) {}

    @Override
    public Operation<Request, Answer> operation() {
        return OPERATION;
    }

    @Override
    public Future<Answer> handle(Request request, AdminCall call) {
        SubscriptionName name = call.subscription(request.subscription);
        call.requireToo("SNS:Unsubscribe", name.topic());
        call.permit().note(name.id().toString());
        return call.shards()
                .ask(
                        name.topic(),
                        state -> new Answer(state.topics()
                                .require(name.topic())
                                .subscribers()
                                .remove(name.id())));
    }
}
