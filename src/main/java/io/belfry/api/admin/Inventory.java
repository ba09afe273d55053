package io.belfry.api.admin;

import io.belfry.api.Page;
import io.belfry.broker.topic.ArchivePolicy;
import io.belfry.broker.topic.Subscription;
import io.belfry.broker.topic.SubscriptionSettings;
import io.belfry.broker.topic.TopicView;
import io.belfry.common.meter.Meters;
import io.belfry.common.meter.SubscriptionCount;
import io.belfry.model.Arn;
import io.belfry.policy.filter.FilterPolicy;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The caller's topics with their subscriptions, a page at a time. A large topic goes on over several pages. */
public final class Inventory implements AdminAction<Inventory.Request, Inventory.Answer> {
    public static final Operation<Request, Answer> OPERATION =
            new Operation<>("Inventory", Request.class, Answer.class);
    public static final int MAX_PAGE = 1000;

    /**
     * @param topic null for all
     * @param limit the page size in subscriptions, where a topic without any counts as one
     */
    public record Request(
            @Nullable String topic,
            @Nullable Integer limit,
            @Nullable String nextToken) {}

    public record Answer(List<TopicEntry> topics, @Nullable String nextToken) {}

    public record TopicEntry(
            String arn, @Nullable Integer archiveDays, int subscriptionCount, List<SubscriptionEntry> subscriptions) {}

    /** @param state confirmed, pending, paused or cancelled */
    public record SubscriptionEntry(
            String arn,
            String protocol,
            String endpoint,
            String state,
            @Nullable String filter,
            @Nullable String filterScope,
            boolean raw,
            @Nullable String deadLetterQueue,
            long waiting,
            long kept) {}

    @Override
    public Operation<Request, Answer> operation() {
        return OPERATION;
    }

    @Override
    public Future<Answer> handle(Request request, AdminCall call) {
        int room = AdminCall.bounded("limit", request.limit, 100, MAX_PAGE);
        Position from = Position.in(request.nextToken);
        Collection<TopicView> views = request.topic == null
                ? call.catalog().topics().list("", from.arn())
                : List.of(call.topic(request.topic));
        List<TopicEntry> topics = new ArrayList<>();
        for (TopicView view : views) {
            Arn arn = view.info().arn();
            if (request.topic != null) {
                call.requireToo(AdminCall.READ_SUBSCRIPTIONS, arn);
            } else if (!call.owns(arn) || !call.mayCallOn(arn) || !call.mayToo(AdminCall.READ_SUBSCRIPTIONS, arn)) {
                continue;
            }
            if (room == 0) {
                return Future.succeededFuture(new Answer(topics, Position.token(arn, 0)));
            }
            Page<Subscription> page = Page.of(
                    view.listedFrom(from.numberFor(arn)).iterator(),
                    room,
                    next -> Position.text(arn, next.generation()));
            topics.add(entry(
                    view,
                    page.items().stream()
                            .map(each -> entry(call.catalog().meters(), each))
                            .toList()));
            if (page.nextToken() != null) {
                return Future.succeededFuture(new Answer(topics, page.nextToken()));
            }
            room -= Math.max(1, page.items().size());
        }
        return Future.succeededFuture(new Answer(topics, null));
    }

    private static TopicEntry entry(TopicView view, List<SubscriptionEntry> subscriptions) {
        ArchivePolicy archive = view.info().settings().archive();
        return new TopicEntry(
                view.info().arn().toString(),
                archive == null ? null : archive.retentionDays(),
                view.confirmedCount() + view.pendingCount() + view.cancelled().size(),
                subscriptions);
    }

    private static SubscriptionEntry entry(Meters meters, Subscription subscription) {
        SubscriptionSettings settings = subscription.settings();
        FilterPolicy filter = settings.filter();
        String state = switch (subscription.status()) {
            case PENDING -> "pending";
            case CONFIRMED -> settings.options().isPaused() ? "paused" : "confirmed";
            case CANCELLED, REMOVED -> "cancelled";
        };
        return new SubscriptionEntry(
                subscription.arn().toString(),
                subscription.endpoint().protocol().awsName(),
                subscription.endpoint().masked(),
                state,
                filter == null ? null : filter.json(),
                filter == null ? null : filter.scope().awsName(),
                settings.raw(),
                Objects.toString(settings.deadLetterQueue(), null),
                meters.find(subscription.topic(), subscription.id()).get(SubscriptionCount.WAITING),
                meters.keptFor(subscription.arn()).count());
    }
}
