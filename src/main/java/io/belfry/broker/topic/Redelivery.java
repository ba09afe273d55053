package io.belfry.broker.topic;

import static java.util.Objects.requireNonNullElse;

import io.belfry.broker.queue.Acceptance;
import io.belfry.broker.queue.QueueCopy;
import io.belfry.broker.state.RecentAnswers;
import io.belfry.broker.state.Reply;
import io.belfry.broker.state.ShardContext;
import io.belfry.common.model.Arn;
import io.belfry.common.model.Form;
import io.belfry.common.model.Publication;
import io.belfry.storage.Body;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Tries once to hand messages to a subscription, outside its own schedule, for a redrive or a replay. The caller still
 * has the messages, so a failure is only reported. It runs on the shard of {@link #placeOf}.
 */
public final class Redelivery {
    private static final Outcome NO_TAKER =
            new Outcome.Rejected("no confirmed subscription of the topic would take it");

    private final TopicServices services;
    private final ShardContext context;

    public record Copy(Body body, Form form) {}

    /** One redrive or replay among those of its subscription. */
    public record Run(UUID subscription, long number) {}

    Redelivery(TopicServices services) {
        this.services = services;
        this.context = services.context();
    }

    public static Arn placeOf(Subscription subscription) {
        return requireNonNullElse(subscription.endpoint().queue(), subscription.topic());
    }

    /** The outcomes are in the copies' order. From a FIFO topic, nothing is tried after a failure. */
    public void attempt(
            Run run, Subscription subscription, String contentType, List<Copy> copies, Reply<List<Outcome>> reply) {
        Arn queue = subscription.endpoint().queue();
        if (queue != null || copies.isEmpty()) {
            reply.succeed(queue == null ? List.of() : enqueue(run, queue, copies));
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

    /** Offers the message to the whole topic, on that topic's shard. */
    public Outcome republish(Run run, Topic topic, Body body, long sequenceNumber) {
        return once(
                run,
                body,
                () -> topic.republish(body, sequenceNumber, run.subscription) ? Outcome.DELIVERED : NO_TAKER);
    }

    private List<Outcome> enqueue(Run run, Arn queue, List<Copy> copies) {
        List<Outcome> outcomes = new ArrayList<>();
        for (Copy copy : copies) {
            Outcome outcome = once(run, copy.body, () -> enqueue(queue, copy));
            outcomes.add(outcome);
            if (outcome instanceof Outcome.Rejected
                    && copy.body.publication().source().isFifo()) {
                break;
            }
        }
        return outcomes;
    }

    /** From another node, a body under a KMS key arrives closed. The queue opens it. */
    private Outcome enqueue(Arn queue, Copy copy) {
        QueueCopy addressed = QueueCopies.of(
                context,
                queue,
                context.bodies().add(copy.body),
                copy.body.publication(),
                copy.form,
                QueueCopy.FromTopic.LATE,
                null);
        return services.router().offer(addressed) instanceof Acceptance.Refused refused
                ? new Outcome.Rejected(refused.reason())
                : Outcome.DELIVERED;
    }

    /** A run repeats its last slice after a crash or a shard's move, which must not double a FIFO topic's messages. */
    private Outcome once(Run run, Body body, Supplier<Outcome> handOver) {
        Publication publication = body.publication();
        if (!publication.source().isFifo()) {
            return handOver.get();
        }
        // No group id has a space, so these ids never meet deduplication ids.
        var id = new RecentAnswers.Id(
                run.number,
                "run of " + run.subscription,
                publication.messageId().toString());
        if (context.recentAnswers().find(id) != null) {
            return Outcome.DELIVERED;
        }
        Outcome outcome = handOver.get();
        if (outcome instanceof Outcome.Delivered) {
            context.recentAnswers().remember(id, nothing -> {});
        }
        return outcome;
    }
}
