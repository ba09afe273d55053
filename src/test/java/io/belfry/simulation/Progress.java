package io.belfry.simulation;

import io.belfry.broker.queue.MoveTask;
import io.belfry.broker.queue.QueueInfo;
import io.belfry.broker.redrive.Redrive;
import io.belfry.broker.resend.ResendProgress;
import io.belfry.broker.shard.Shard;
import io.belfry.broker.topic.StoredForms;
import io.belfry.broker.topic.SubscriptionName;
import io.belfry.model.Arn;
import io.belfry.storage.Kind;
import io.belfry.storage.MemoryStore;
import io.belfry.storage.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * Checks that what is due happens, in two ways. Whenever the server is at rest, faults or not, no shard may plan to sleep
 * through something that it could do. And after a calm, nothing may be left over from before it.
 */
final class Progress {
    /** The longest that a shard may leave a receiver or a delivery waiting. It looks for a key or for memory sooner. */
    private static final long LATE_MILLIS = 250;
    /** An attempt that hangs takes 15 seconds to end, and a long poll 20. */
    private static final long CALM_MILLIS = 20_000;
    /** What falls due at the very end of a calm gets this much longer. The slowest move task moves a message in it. */
    private static final long GRACE_MILLIS = 2000;

    private final World world;
    private final Webhooks webhooks;
    private final List<QueueUsers> queues;
    private final List<TopicUsers> topics;

    /** A redrive or a move task that has not ended. */
    private record Run(Arn subject, long handled) {}

    Progress(World world, Webhooks webhooks, List<QueueUsers> queues, List<TopicUsers> topics) {
        this.world = world;
        this.webhooks = webhooks;
        this.queues = queues;
        this.topics = topics;
    }

    void checkAtRest() {
        for (QueueUsers users : queues) {
            if (users.hasWaitingReceiver()) {
                checkReceiver(users.queue);
            }
        }
        // An account's own attempts may hold up its others. No other account's may.
        if (!webhooks.areAnswering()) {
            topics.forEach(this::checkDeliveries);
        }
    }

    /** To be called when all faults have just ended. Users do nothing meanwhile. */
    void checkCalm(Supplier<List<Census.Found>> audit) {
        world.passWithoutStalls(CALM_MILLIS);
        Violation.unless(world.unanswered == 0, "a call was not answered in a calm");
        List<Census.Found> census = audit.get();
        List<Census.Found> due = census.stream().filter(this::isDue).toList();
        List<Run> runs =
                runs().stream().filter(run -> !waitsForConsumer(run, census)).toList();
        if (!due.isEmpty() || !runs.isEmpty()) {
            world.passWithoutStalls(GRACE_MILLIS);
            audit.get()
                    .forEach(found ->
                            Violation.unless(!due.contains(found), "a message did not move on in a calm", found));
            runs().forEach(run ->
                    Violation.unless(!runs.contains(run), "a redrive or move task stood still in a calm", run));
        }
    }

    /** Once the faults are over and the queues are empty, no run has anything to wait for. */
    void checkAllRunsEnded() {
        List<Run> runs = runs();
        Violation.unless(runs.isEmpty(), "a redrive or move task never ends", runs);
    }

    private void checkReceiver(Arn queue) {
        long sleptThrough = sleptThrough(queue);
        if (sleptThrough < world.steadyMillis(queue)) {
            return;
        }
        QueueInfo info = world.sim.catalog.queues().get(queue);
        for (Place place : Place.of(queue, Census.rows(world.storeOf(queue), Kind.ENTRY.key(info.generation())))) {
            Violation.unless(
                    place.behindOther() || place.visibleAt() > sleptThrough,
                    "a receiver waits while a message is visible",
                    queue,
                    place);
        }
        // A FIFO queue files a delayed message under the time of its arrival.
        long delay = queue.isFifo() ? 1000L * info.settings().delaySeconds() : 0;
        for (Row row : Census.rows(world.storeOf(queue), Kind.DELAYED.key(info.generation()))) {
            Violation.unless(
                    Census.timeOf(row) + delay > sleptThrough, "a receiver waits past a message's delay", queue);
        }
    }

    private void checkDeliveries(TopicUsers users) {
        long sleptThrough = sleptThrough(users.topic);
        if (sleptThrough < world.steadyMillis(users.topic)) {
            return;
        }
        for (Row row : Census.rows(world.storeOf(users.topic), Kind.DELIVERY)) {
            if (Census.timeOf(row) <= sleptThrough) {
                Recipient recipient =
                        users.rules.recipient(StoredForms.ofWaiting(row).subscriptionId());
                Violation.unless(!takesDeliveries(recipient), "a delivery is due and is not attempted", recipient);
            }
        }
    }

    /** Whatever is due by this steady time is late when the resource's shard next wakes. It is in the past if that is soon. */
    private long sleptThrough(Arn resource) {
        Shard shard = world.sim.shard(world.sim.catalog.shardOf(resource));
        return world.steadyMillis(resource) + (shard.isReady() ? shard.idleMillis() : 0) - LATE_MILLIS;
    }

    private boolean isDue(Census.Found found) {
        return switch (found.kind()) {
            case OUTBOX, AWAITING_KEY, REDRIVEN -> true;
            case SCHEDULED -> found.time() <= believedTimeOfDay();
            case DELIVERY ->
                topics.stream()
                        .anyMatch(users -> takesDeliveries(users.rules.recipient(found.subscription()))
                                && found.time() <= world.steadyMillis(users.topic));
            default -> false;
        };
    }

    /** A shard believes a jump of the wall clock only after a while. Only the first topic has scheduled messages. */
    private long believedTimeOfDay() {
        return world.sim.ask(
                topics.get(0).topic, state -> state.context().checkedClock().earliest());
    }

    /** @param recipient null for another topic's */
    private static boolean takesDeliveries(Recipient recipient) {
        return recipient != null && !recipient.topicDeleted && recipient.pausedAtFact == 0 && !recipient.hasBreaker;
    }

    /** A move task holds back a FIFO group that has a message in flight. */
    private boolean waitsForConsumer(Run run, List<Census.Found> census) {
        return run.subject.isFifo()
                && census.stream()
                        .anyMatch(found -> run.subject.equals(found.queue())
                                && found.visibleAt() > world.steadyMillis(run.subject));
    }

    private List<Run> runs() {
        List<Run> runs = new ArrayList<>();
        for (MemoryStore store : world.stores) {
            for (Row row : Census.rows(store, Kind.REDRIVE)) {
                SubscriptionName name = SubscriptionName.of(Arn.parse(Kind.nameIn(row.key())));
                Redrive redrive =
                        world.sim.ask(name.topic(), state -> state.redrives().find(name));
                if (redrive.state() == ResendProgress.State.RUNNING) {
                    runs.add(new Run(name.arn(), redrive.delivered() + redrive.failed()));
                }
            }
            for (Row row :
                    Census.rows(store, Kind.MOVE_TASK).isEmpty() ? List.<Row>of() : Census.rows(store, Kind.QUEUE)) {
                Arn queue = Arn.parse(Kind.nameIn(row.key()));
                world
                        .sim
                        .ask(
                                queue,
                                state -> state.queues()
                                        .require(queue)
                                        .moveTasks()
                                        .newest(1))
                        .stream()
                        .map(MoveTask::progress)
                        .filter(progress -> !progress.isOver())
                        .forEach(progress -> runs.add(new Run(queue, progress.delivered() + progress.failed())));
            }
        }
        return runs;
    }
}
