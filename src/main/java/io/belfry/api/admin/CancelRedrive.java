package io.belfry.api.admin;

import io.belfry.broker.redrive.Redrive;
import io.belfry.broker.topic.SubscriptionName;
import io.vertx.core.Future;

/** Stops a redrive after the messages that are under way. The rest stay where they are. */
public final class CancelRedrive implements AdminAction<GetRedrive.Request, Redrive> {
    public static final Operation<GetRedrive.Request, Redrive> OPERATION =
            new Operation<>("CancelRedrive", GetRedrive.Request.class, Redrive.class);

    @Override
    public Operation<GetRedrive.Request, Redrive> operation() {
        return OPERATION;
    }

    @Override
    public Future<Redrive> handle(GetRedrive.Request request, AdminCall call) {
        SubscriptionName name = call.subscription(request.subscription());
        call.requireToo(AdminCall.CHANGE_SUBSCRIPTION, name.topic());
        return call.shards()
                .await(
                        name.topic(),
                        () -> false,
                        (state, reply) -> state.redrives().cancel(name, reply));
    }
}
