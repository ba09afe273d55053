package io.belfry.topic;

import static java.util.Objects.requireNonNullElse;

import io.belfry.model.Arn;
import io.belfry.model.Form;
import io.belfry.model.Publication;
import io.belfry.queue.Acceptance;
import io.belfry.queue.Parcel;
import io.belfry.state.Reply;
import io.belfry.state.ShardContext;
import io.belfry.store.Body;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Tries once to hand messages to a subscription, outside its own schedule, for a redrive or a replay. The caller still
 * has the messages, so a failure is only reported. It runs on the shard of {@link #placeOf}.
 */
public final class Redelivery {
    private final TopicServices services;
    private final ShardContext context;

    public record Copy(Body body, Form form) {}

    Redelivery(TopicServices services) {
        this.services = services;
        this.context = services.context();
    }

    public static Arn placeOf(Subscription subscription) {
        return requireNonNullElse(subscription.endpoint().queue(), subscription.topic());
    }

    /** The outcomes are in the copies' order. From a FIFO topic, nothing is tried after a failure. */
    public void attempt(Subscription subscription, String contentType, List<Copy> copies, Reply<List<Outcome>> reply) {
        Arn queue = subscription.endpoint().queue();
        if (queue != null || copies.isEmpty()) {
            reply.succeed(queue == null ? List.of() : enqueue(queue, copies));
            return;
        }
        NavigableMap<Integer, Outcome> outcomes = new TreeMap<>();
        long startedAt = context.now();
        for (int i = 0; i < copies.size(); i++) {
            int index = i;
            Copy copy = copies.get(i);
            Consumer<Outcome> report = outcome -> context.later(() -> {
                services.reporter().reportAttempt(copy.body, copy.form, outcome, 0, context.now() - startedAt, 0);
                outcomes.put(index, outcome);
                if (outcomes.size() == copies.size()) {
                    reply.succeed(List.copyOf(outcomes.values()));
                }
            });
            Attempt attempt = new Attempt(
                    subscription,
                    copy.body,
                    services.reporter().isKeyed(copy.body),
                    copy.form,
                    contentType,
                    report,
                    null);
            context.afterCommit(() -> services.dispatcher().dispatch(attempt));
        }
    }

    private List<Outcome> enqueue(Arn queue, List<Copy> copies) {
        List<Outcome> outcomes = new ArrayList<>();
        for (Copy copy : copies) {
            // From another node, a body under a KMS key arrives closed. The queue opens it.
            Publication publication = copy.body.publication();
            Parcel parcel = Parcels.of(
                    context,
                    queue,
                    context.bodies().add(copy.body),
                    publication,
                    copy.form,
                    Parcel.FromTopic.LATE,
                    null);
            if (services.post().offer(parcel) instanceof Acceptance.Refused refused) {
                outcomes.add(new Outcome.Rejected(refused.reason()));
                if (publication.source().isFifo()) {
                    break;
                }
            } else {
                outcomes.add(Outcome.DELIVERED);
            }
        }
        return outcomes;
    }
}
