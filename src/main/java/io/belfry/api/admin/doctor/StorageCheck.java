package io.belfry.api.admin.doctor;

import static java.util.Objects.requireNonNull;

import io.belfry.broker.queue.QueueInfo;
import io.belfry.broker.shard.RemoteStep;
import io.belfry.broker.shard.ShardState;
import io.belfry.broker.topic.KeptDelivery;
import io.belfry.broker.topic.Subscription;
import io.belfry.broker.topic.SubscriptionName;
import io.belfry.broker.topic.TopicView;
import io.belfry.common.meter.Meters;
import io.belfry.common.meter.QueueCount;
import io.belfry.common.meter.TopicCount;
import io.belfry.common.model.ApiException;
import io.belfry.common.model.Arn;
import io.belfry.common.model.Words;
import io.belfry.delivery.Envelopes;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** What is kept, what has expired, and whether there is room for more. */
final class StorageCheck implements Check {
    record OldestKept(Arn owner) implements RemoteStep<List<KeptDelivery>> {
        @Override
        public List<KeptDelivery> run(ShardState state) {
            return state.topics().kept().list(owner, 1);
        }
    }

    @Override
    public void topic(DoctorRun audit, TopicView topic) {
        Arn arn = topic.info().arn();
        long dropped = audit.meters().read(arn, TopicCount.KEPT_EXPIRED);
        if (dropped > 0) {
            audit.report(
                    Problem.KEPT_DROPPED,
                    () -> Wording.of(
                            arn,
                            Words.count(dropped, "kept message")
                                    + " went unasked since the server started: after 14 days, for room, or beyond a pending subscription's latest 1,000.",
                            "The server's log says whose. Only an archive can bring them back; redrive sooner next time."));
        }
    }

    @Override
    public void queue(DoctorRun audit, QueueInfo queue) {
        long expired = audit.meters().read(queue.arn(), QueueCount.EXPIRED);
        if (expired > 0) {
            audit.report(
                    Problem.MESSAGES_EXPIRED,
                    () -> Wording.of(
                            queue.arn(),
                            Words.count(expired, "message") + " outlived its retention period of "
                                    + queue.settings().retentionSeconds() + " seconds since the server started.",
                            "See that its consumer runs and keeps up, or lengthen the period.",
                            Commands.setQueue(queue.arn(), "MessageRetentionPeriod", "1209600")));
        }
    }

    @Override
    public void finish(DoctorRun audit) {
        List<Map.Entry<Arn, Meters.KeptTotal>> largestFirst = audit
                .meters()
                .keptOwners(audit.scope().topic())
                .stream()
                .filter(audit.scope()::owns)
                .map(owner -> Map.entry(owner, audit.meters().keptFor(owner)))
                .sorted(Comparator.comparingLong(kept -> -kept.getValue().bytes()))
                .toList();
        largestFirst.forEach(
                kept -> reportKept(audit, kept.getKey(), kept.getValue().count()));
        if (!largestFirst.isEmpty()) {
            checkBudget(audit, largestFirst.get(0).getKey());
        }
        try {
            audit.backend().disk().requireRoom();
        } catch (ApiException full) {
            audit.report(
                    Problem.DISK_FULL,
                    () -> new Wording(
                            Wording.SERVER,
                            full.getMessage(),
                            "Free some room on the data folder's volume.",
                            List.of()));
        }
    }

    private static void reportKept(DoctorRun audit, Arn owner, long count) {
        SubscriptionName name = requireNonNull(SubscriptionName.of(owner));
        Subscription subscription = name.findIn(audit.catalog().topics());
        // The finding that it is pending says what it has skipped.
        if (subscription != null && subscription.status() == Subscription.Status.PENDING) {
            return;
        }
        audit.report(Problem.KEPT_DELIVERIES, () -> {
            String detail = Words.count(count, "message") + " did not arrive and " + (count == 1 ? "is" : "are")
                    + " kept."
                    + audit.ask(requireNonNull(SubscriptionName.of(owner)).topic(), new OldestKept(owner)).stream()
                            .map(oldest -> " The oldest, " + oldest.messageId() + ", since "
                                    + Envelopes.timestamp(oldest.keptAtMillis()) + ": " + oldest.reason())
                            .collect(Collectors.joining());
            String list = Commands.belfry("undelivered", owner);
            if (subscription != null) {
                return Wording.of(
                        owner,
                        detail,
                        "Mend the cause, then redrive them. They expire after 14 days.",
                        list,
                        Commands.belfry("redrive", owner));
            }
            return Wording.of(
                    owner,
                    detail,
                    "The subscription has ended. Export them, offer them to the whole topic with redrive --to-topic, or --discard them.",
                    Commands.belfry("undelivered", owner, "--export"));
        });
    }

    private static void checkBudget(DoctorRun audit, Arn largest) {
        long budget = audit.meters().keptBudgetBytes();
        long used = audit.meters().keptBytes();
        if (used >= budget / 2) {
            audit.report(
                    used >= budget ? Problem.KEPT_BUDGET_FULL : Problem.KEPT_BUDGET_HALF_USED,
                    () -> new Wording(
                            Wording.SERVER,
                            "Kept deliveries take " + 100 * used / budget + "% of their " + (budget >> 20)
                                    + " MiB. From 100%, the topics that hold most refuse publishes or drop their oldest.",
                            "Redrive or discard them, beginning with " + largest + ", or raise kept.budget-megabytes.",
                            List.of()));
        }
    }
}
