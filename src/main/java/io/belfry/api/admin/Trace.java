package io.belfry.api.admin;

import io.belfry.broker.topic.Subscription;
import io.belfry.broker.topic.SubscriptionName;
import io.belfry.broker.topic.Topic;
import io.belfry.broker.topic.Topics;
import io.belfry.broker.trace.MessageTrace;
import io.belfry.delivery.Envelopes;
import io.belfry.model.Arn;
import io.belfry.policy.filter.FilterPolicy;
import io.belfry.storage.Body;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** For each subscription, what happened to a message, and why. */
public final class Trace implements AdminAction<Trace.Request, Trace.Answer> {
    public static final Operation<Request, Answer> OPERATION = new Operation<>("Trace", Request.class, Answer.class);

    private static final int MAX_FILTERED_SHOWN = 200;
    private static final long FRESH_MILLIS = 10_000;

    /** @param subscription an ARN, to ask about that one alone */
    public record Request(
            @Nullable String messageId, @Nullable String subscription) {}

    /**
     * @param publishedAt null if the publish is no longer in memory; only subscriptions that had trouble are then
     *     listed
     * @param moreFiltered how many subscriptions filtered it out beside those that are listed
     */
    public record Answer(
            String messageId,
            String topicArn,
            @Nullable String publishedAt,
            @Nullable String scheduledFor,
            List<Copy> subscriptions,
            long moreFiltered) {}

    /** @param endpoint null once the subscription has ended */
    public record Copy(
            String subscriptionArn,
            @Nullable String endpoint,
            String outcome,
            String detail,
            @Nullable String nextAttemptAt,
            List<Event> events) {}

    public record Event(
            String at,
            String what,
            @Nullable Integer attempt,
            @Nullable Integer status,
            @Nullable Long tookMillis,
            String detail) {}

    private record Filtered(
            Subscription subscription, @Nullable FilterPolicy filter) {}

    /** The subscriptions at the time of the publish, divided into those that matched and those that filtered it out. */
    private record Audience(
            List<UUID> matched,
            List<Filtered> filtered,
            long moreFiltered,
            @Nullable Body message) {
        static final Audience UNKNOWN = new Audience(List.of(), List.of(), 0, null);
    }

    @Override
    public Operation<Request, Answer> operation() {
        return OPERATION;
    }

    @Override
    public Future<Answer> handle(Request request, AdminCall call) {
        UUID id = AdminCall.messageId(request.messageId);
        UUID only = request.subscription == null
                ? null
                : call.subscription(request.subscription).id();
        return MessageTraces.find(call.forLookUp().shards(), id).compose(traces -> {
            Arn topic = traces.topic();
            if (topic == null || !call.owns(topic)) {
                throw AdminCall.notFound(
                        "No trace of message " + id + ". It is not waiting or kept, and traces hold only recent "
                                + "messages since the server started. The id must be the one that Publish gave, not a queue's own.");
            }
            call.arn("sns", topic.toString());
            call.requireToo(AdminCall.READ_SUBSCRIPTIONS, topic);
            // The explanation of a filter mismatch quotes the message.
            call.requireToo(AdminCall.READ_MESSAGES, topic);
            MessageTrace.Published published = traces.published();
            Future<Audience> audience = published == null
                    ? Future.succeededFuture(Audience.UNKNOWN)
                    : call.shards().ask(topic, state -> audience(state.topics(), published, id, only));
            return audience.map(known -> answer(call, id, topic, traces, known, only));
        });
    }

    private static Audience audience(Topics topics, MessageTrace.Published published, UUID id, @Nullable UUID only) {
        Topic topic = topics.find(published.topic());
        if (topic == null) {
            return Audience.UNKNOWN;
        }
        List<UUID> matched = new ArrayList<>();
        List<Filtered> filtered = new ArrayList<>();
        AtomicLong more = new AtomicLong();
        topic.subscribers().forEachAt(published.number(), (subscription, filter) -> {
            if (only != null && !only.equals(subscription.id())) {
                return;
            }
            if (published.matched().contains(subscription.generation())) {
                matched.add(subscription.id());
            } else if (filtered.size() < MAX_FILTERED_SHOWN) {
                filtered.add(new Filtered(subscription, filter));
            } else {
                more.incrementAndGet();
            }
        });
        return new Audience(
                matched,
                filtered,
                more.get(),
                topics.traces().message(topic.info().id(), id));
    }

    private static Answer answer(
            AdminCall call, UUID id, Arn topic, MessageTraces traces, Audience audience, @Nullable UUID only) {
        Map<UUID, List<MessageTrace.Stepped>> steps = traces.stepsBySubscription();
        audience.matched.forEach(subscription -> steps.putIfAbsent(subscription, List.of()));
        MessageTrace.Published published = traces.published();
        boolean fresh = published != null && call.backend().clock().wallMillis() - published.atMillis() < FRESH_MILLIS;
        List<Copy> copies = new ArrayList<>();
        steps.forEach((subscription, ownSteps) -> {
            if (only == null || only.equals(subscription)) {
                copies.add(TraceWording.ofSteps(
                        call.catalog(), new SubscriptionName(topic, subscription), ownSteps, fresh));
            }
        });
        ShownMessage remembered = ShownMessage.of(call, audience.filtered.isEmpty() ? null : audience.message);
        for (Filtered each : audience.filtered) {
            // A replay may have delivered the message since it was filtered out.
            if (!steps.containsKey(each.subscription.id())) {
                copies.add(TraceWording.ofFiltered(each.subscription, each.filter, remembered));
            }
        }
        MessageTrace.Scheduled scheduled = traces.scheduled();
        return new Answer(
                id.toString(),
                topic.toString(),
                published == null ? null : Envelopes.timestamp(published.atMillis()),
                scheduled == null ? null : Envelopes.timestamp(scheduled.dueAtMillis()),
                copies,
                audience.moreFiltered);
    }
}
