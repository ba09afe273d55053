package io.belfry.api.admin;

import io.belfry.broker.shard.RemoteStep;
import io.belfry.broker.shard.ShardState;
import io.belfry.broker.topic.SubscriptionName;
import io.belfry.broker.topic.WaitingDeliveries;
import io.belfry.common.meter.SubscriptionCount;
import io.belfry.delivery.Envelopes;
import io.vertx.core.Future;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The deliveries that wait for a paused or retrying subscription, a page at a time, in the order in which they are due. */
public final class ListWaiting implements AdminAction<ListWaiting.Request, ListWaiting.Answer> {
    public static final Operation<Request, Answer> OPERATION =
            new Operation<>("ListWaiting", Request.class, Answer.class);

    private static final Pattern TOKEN = Pattern.compile("([0-9]{1,18})-([0-9]{1,18})");

    public record Request(
            @Nullable String subscription,
            @Nullable Integer limit,
            @Nullable String nextToken) {}

    /** @param total also counts the attempts that are under way, which no page shows */
    public record Answer(
            long total, List<Delivery> deliveries, @Nullable String nextToken) {}

    /** @param dueAt the earliest time of its next attempt, which a pause or an open breaker puts off */
    public record Delivery(
            String messageId,
            String since,
            String dueAt,
            int attempts,
            @Nullable String lastFailure) {
        static Delivery of(WaitingDeliveries.Waiting waiting) {
            return new Delivery(
                    waiting.messageId().toString(),
                    Envelopes.timestamp(waiting.sinceMillis()),
                    Envelopes.timestamp(waiting.dueAtMillis()),
                    waiting.attempts(),
                    waiting.lastFailure().isEmpty() ? null : waiting.lastFailure());
        }
    }

    private record Read(SubscriptionName name, WaitingDeliveries.Position from, int limit)
            implements RemoteStep<WaitingDeliveries.Page> {
        @Override
        public WaitingDeliveries.Page run(ShardState state) {
            return waitingFor(name, state).list(from, limit);
        }
    }

    @Override
    public Operation<Request, Answer> operation() {
        return OPERATION;
    }

    @Override
    public Future<Answer> handle(Request request, AdminCall call) {
        call.requireToo(AdminCall.READ_SUBSCRIPTIONS, call.arn("sns", request.subscription));
        SubscriptionName name = call.subscription(request.subscription);
        int limit = AdminCall.bounded("limit", request.limit, 100, ListUndelivered.MAX_PAGE);
        long total = call.catalog().meters().find(name.topic(), name.id()).get(SubscriptionCount.WAITING);
        return call.shards()
                .send(name.topic(), new Read(name, positionIn(request.nextToken), limit))
                .map(page -> new Answer(
                        total, page.deliveries().stream().map(Delivery::of).toList(), tokenOf(page.next())));
    }

    static WaitingDeliveries waitingFor(SubscriptionName name, ShardState state) {
        WaitingDeliveries waiting = state.topics().require(name.topic()).waitingFor(name.id());
        if (waiting == null) {
            throw AdminCall.notFound("The subscription " + name.arn() + " does not exist.");
        }
        return waiting;
    }

    private static @Nullable String tokenOf(WaitingDeliveries.@Nullable Position position) {
        return position == null ? null : position.time() + "-" + position.number();
    }

    private static WaitingDeliveries.Position positionIn(@Nullable String token) {
        if (token == null) {
            return WaitingDeliveries.Position.START;
        }
        Matcher parts = TOKEN.matcher(token);
        if (!parts.matches()) {
            throw AdminCall.invalid("The nextToken is not one that ListWaiting gave.");
        }
        return new WaitingDeliveries.Position(Long.parseLong(parts.group(1)), Long.parseLong(parts.group(2)));
    }
}
