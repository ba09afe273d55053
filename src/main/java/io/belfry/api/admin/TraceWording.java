package io.belfry.api.admin;

import io.belfry.broker.shard.Catalog;
import io.belfry.broker.topic.Subscription;
import io.belfry.broker.topic.SubscriptionName;
import io.belfry.broker.trace.MessageTrace;
import io.belfry.broker.trace.Stage;
import io.belfry.broker.trace.TraceStep;
import io.belfry.broker.trace.Traces;
import io.belfry.common.meter.Meter;
import io.belfry.common.meter.SubscriptionCount;
import io.belfry.delivery.Envelopes;
import io.belfry.model.Content;
import io.belfry.policy.filter.FilterInput;
import io.belfry.policy.filter.FilterPolicy;
import io.belfry.policy.filter.Verdict;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Puts a copy's steps into words. */
final class TraceWording {
    private record CopyStatus(String outcome, String detail, long nextAtMillis) {}

    private TraceWording() {}

    /** @param fresh whether the message was published so recently that a copy may be on its way between shards */
    static Trace.Copy ofSteps(Catalog catalog, SubscriptionName name, List<MessageTrace.Stepped> steps, boolean fresh) {
        Subscription subscription = name.findIn(catalog.topics());
        CopyStatus status = status(catalog, subscription, MessageTraces.currentStep(steps), fresh);
        return new Trace.Copy(
                name.arn().toString(),
                subscription == null ? null : subscription.endpoint().masked(),
                status.outcome,
                status.detail,
                status.nextAtMillis == 0 ? null : Envelopes.timestamp(status.nextAtMillis),
                steps.stream().map(TraceWording::event).toList());
    }

    private static CopyStatus status(
            Catalog catalog,
            @Nullable Subscription subscription,
            MessageTrace.@Nullable Stepped current,
            boolean fresh) {
        if (current == null && !fresh) {
            return new CopyStatus(
                    "forgotten",
                    "it passed the filter and is neither waiting nor kept, so it was delivered, dead-lettered or discarded",
                    0);
        }
        TraceStep step = current == null ? TraceStep.of(Stage.WAITING, "") : current.step();
        boolean retrying = step.nextAttemptAtMillis() != 0;
        if (subscription != null && (retrying || step.stage() == Stage.WAITING)) {
            Meter<SubscriptionCount> meter = catalog.meters().find(subscription.topic(), subscription.id());
            if (subscription.settings().options().isPaused()) {
                return new CopyStatus("paused", "it waits until the subscription is resumed", 0);
            }
            if (meter.get(SubscriptionCount.BREAKER_OPEN) > 0) {
                return new CopyStatus("held", "the circuit breaker is open, since " + meter.lastFailure(), 0);
            }
        }
        return new CopyStatus(retrying ? "retrying" : wordFor(step.stage()), step.detail(), step.nextAttemptAtMillis());
    }

    static Trace.Copy ofFiltered(Subscription subscription, @Nullable FilterPolicy filter, ShownMessage message) {
        String why;
        Content content = message.content() == null
                ? null
                : message.content().forProtocol(subscription.endpoint().protocol());
        if (filter == null) {
            why = "the subscription was being made or changed at that moment";
        } else if (message.withheld() != null) {
            why = "by " + filter.json() + "; the message itself cannot be shown. " + message.withheld();
        } else if (content == null || !Traces.canJudge(filter, content)) {
            why = "by " + filter.json() + "; the message itself is no longer remembered, or was too large to be";
        } else if (filter.explain(new FilterInput(content.attributes(), content.text()))
                instanceof Verdict.Mismatch mismatch) {
            why = mismatch.describe();
        } else {
            why = "by a filter that has been replaced since";
        }
        return new Trace.Copy(
                subscription.arn().toString(), subscription.endpoint().masked(), "filtered out", why, null, List.of());
    }

    private static Trace.Event event(MessageTrace.Stepped stepped) {
        TraceStep step = stepped.step();
        boolean timed = step.status() != 0 || step.tookMillis() != 0;
        return new Trace.Event(
                Envelopes.timestamp(stepped.atMillis()),
                wordFor(step.stage()),
                step.attempt() == 0 ? null : step.attempt(),
                step.status() == 0 ? null : step.status(),
                timed ? step.tookMillis() : null,
                step.detail());
    }

    private static String wordFor(Stage stage) {
        return switch (stage) {
            case WAITING -> "waiting";
            case DELIVERED -> "delivered";
            case DUPLICATE -> "dropped as a duplicate";
            case LEFT_TO_REPLAY -> "left to the replay";
            case SKIPPED -> "pending confirmation";
            case FAILED -> "failed";
            case REFUSED -> "refused";
            case DEAD_LETTERED -> "dead-lettered";
            case DEAD_LETTER_REFUSED -> "refused by the dead-letter queue";
            case KEPT -> "kept";
            case DISCARDED -> "discarded";
            case REPUBLISHED -> "republished";
        };
    }
}
