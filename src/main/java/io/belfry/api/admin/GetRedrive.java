package io.belfry.api.admin;

import io.belfry.broker.redrive.Redrive;
import io.belfry.broker.topic.SubscriptionName;
import io.vertx.core.Future;
import org.jspecify.annotations.Nullable;

/** How far a subscription's latest redrive has come. */
public final class GetRedrive implements AdminAction<GetRedrive.Request, Redrive> {
    public static final Operation<Request, Redrive> OPERATION =
            new Operation<>("GetRedrive", Request.class, Redrive.class);

    public record Request(@Nullable String subscription) {}

    @Override
    public Operation<Request, Redrive> operation() {
        return OPERATION;
    }

    @Override
    public Future<Redrive> handle(Request request, AdminCall call) {
        SubscriptionName name = call.subscription(request.subscription);
        return call.shards().ask(name.topic(), state -> state.redrives().find(name));
    }
}
