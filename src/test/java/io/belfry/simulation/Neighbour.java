package io.belfry.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.broker.queue.QueueCounts;
import io.belfry.broker.queue.QueueLimits;
import io.belfry.broker.queue.ReceiveRequest;
import io.belfry.broker.shard.Catalog;
import io.belfry.broker.shard.DiskShares;
import io.belfry.broker.shard.HeapBudgets;
import io.belfry.broker.testing.Answer;
import io.belfry.broker.testing.SimQueue;
import io.belfry.broker.testing.SimTopic;
import io.belfry.broker.testing.Simulation;
import io.belfry.broker.topic.Attempt;
import io.belfry.broker.topic.DeliveryOptions;
import io.belfry.broker.topic.Dispatcher;
import io.belfry.broker.topic.KeptBudget;
import io.belfry.broker.topic.Outcome;
import io.belfry.model.ApiException;
import io.belfry.model.Arn;
import io.belfry.model.Caller;
import io.belfry.model.Content;
import io.belfry.model.Publication;
import io.belfry.model.Tags;
import io.belfry.storage.Body;
import io.belfry.storage.DiskRoom;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A second account, which takes all that it can get of one small budget. The checker keeps no account of its messages,
 * and checks only that the first account is not refused while that one holds little. For delivery attempts,
 * {@link Progress} does so.
 */
final class Neighbour {
    /** The number of all its notes. The first account's start at 1. */
    static final int NOTE = 0;
    /** So many records of the first account are within its share of the disk or of the kept budget. */
    static final int FEW_RECORDS = 60;

    private static final Caller CALLER = Caller.root("111111111111", Caller.DEFAULT_REGION);
    private static final int FEW_LEASES = 3;
    private static final int LEASE_BYTES = 24 << 10;
    private static final int LEASED_MESSAGES = 70;
    private static final int ATTEMPT_BYTES_PER_SHARD = 6 << 10;
    private static final int HANGING_WEBHOOKS = 16;
    private static final int STORAGE_BYTES = 512 << 10;
    private static final int LARGE_MESSAGE_BYTES = STORAGE_BYTES / 16;

    private enum Greed {
        ATTEMPTS,
        LEASES,
        DISK,
        KEPT
    }

    private final World world;
    private final Greed greed;
    private final Arn queue;
    private final Arn topic;
    /** What it fills the disk or the kept budget through. */
    private final Arn filled;

    private long hangsUntil = Long.MIN_VALUE;

    /** Sets the budget, which holds from the server's next start on. */
    Neighbour(World world, Arn firstAccountsTopic) {
        this.world = world;
        // A FIFO topic has no webhooks, and so makes no attempts.
        greed = world.dice.pick(Stream.of(Greed.values())
                .filter(each -> each != Greed.ATTEMPTS || !firstAccountsTopic.isFifo())
                .toList());
        Simulation sim = world.sim;
        queue = CALLER.own("sqs", "greedy" + world.dice.below(4));
        // Each shard has its own room for attempts.
        topic = Stream.iterate(0, i -> i + 1)
                .map(i -> CALLER.own("sns", "greedy" + i))
                .filter(arn -> sim.catalog.shardOf(arn) == sim.catalog.shardOf(firstAccountsTopic))
                .findFirst()
                .orElseThrow();
        filled = greed == Greed.DISK && world.dice.oneIn(2) ? queue : topic;
        sim.heapBudgets = new HeapBudgets(
                greed == Greed.LEASES ? LEASE_BYTES : sim.heapBudgets.leaseBytes(),
                greed == Greed.ATTEMPTS
                        ? (long) ATTEMPT_BYTES_PER_SHARD * world.stores.size()
                        : sim.heapBudgets.attemptBytes());
        sim.keptBudgetBytes = greed == Greed.KEPT ? STORAGE_BYTES : sim.keptBudgetBytes;
        Dispatcher others = sim.dispatcher;
        sim.dispatcher = attempt -> {
            if (attempt.subscription().topic().equals(topic)) {
                answer(attempt);
            } else {
                others.dispatch(attempt);
            }
        };
    }

    static boolean limitsLeases(World world) {
        return world.sim.heapBudgets.leaseBytes() == LEASE_BYTES;
    }

    void moveIn() {
        world.sim.tell(queue, state -> state.queues().create(queue, Map.of(), Tags.NONE));
        world.sim.tell(topic, state -> state.topics().create(topic, Map.of(), Tags.NONE));
        int webhooks = greed == Greed.ATTEMPTS ? HANGING_WEBHOOKS : greed == Greed.LEASES ? 0 : 1;
        for (int i = 0; i < webhooks; i++) {
            new SimTopic(world.sim, topic)
                    .subscribe(
                            "http://neighbour.invalid/" + i,
                            Map.of(DeliveryOptions.PAUSED, Boolean.toString(greed == Greed.DISK)));
        }
    }

    void moveOut() {
        new SimQueue(world.sim, queue).remove();
        new SimTopic(world.sim, topic).remove();
    }

    void grab() {
        world.tell("the neighbour grabs", greed);
        switch (greed) {
            case ATTEMPTS -> {
                // The first fills the room for first attempts. The second leaves no gap in the rest that another fits.
                if (hangsUntil < world.sim.clock.monotonicMillis()) {
                    publish(120);
                    publish(0);
                }
            }
            case LEASES -> leaseAll();
            case DISK, KEPT -> fill();
        }
    }

    /** To be called at rest, with what the first account has stored. */
    void checkOthersHaveRoom(List<Census.Found> census, QueueUsers theirQueue, Arn theirTopic) {
        if (greed == Greed.LEASES
                && census.stream().filter(found -> found.visibleAt() != 0).count() <= FEW_LEASES) {
            theirQueue.receiveWithinShare();
            world.settle();
        } else if ((greed == Greed.DISK || greed == Greed.KEPT) && census.size() <= FEW_RECORDS) {
            for (Arn resource : List.of(theirQueue.queue, theirTopic)) {
                ApiException refusal = refusalAt(resource);
                Violation.unless(refusal == null, "an account that stores little was refused", refusal);
            }
        }
    }

    private void leaseAll() {
        world.call(queue, "lease all", state -> {
            SimQueue own = new SimQueue(world.sim, queue);
            QueueCounts counts = own.in(state).counts();
            for (long i = counts.visible() + counts.inFlight(); i < LEASED_MESSAGES; i++) {
                own.send(state, textOf(0), "group" + i, null, null);
            }
            for (int i = 0; i < LEASED_MESSAGES / 10; i++) {
                own.in(state)
                        .receive(new ReceiveRequest(10, QueueLimits.MAX_VISIBILITY_SECONDS, 0, null), new Answer<>());
            }
            return World.NO_FACT;
        });
    }

    /** One message at a time, so that each is charged before the next is admitted. */
    private void fill() {
        world.settle();
        for (int i = 0;
                i <= STORAGE_BYTES / LARGE_MESSAGE_BYTES && world.isAtRest(filled) && refusalAt(filled) == null;
                i++) {
            if (filled.equals(topic)) {
                publish(LARGE_MESSAGE_BYTES);
            } else {
                world.call(queue, "send", state -> {
                    new SimQueue(world.sim, queue).send(state, textOf(LARGE_MESSAGE_BYTES), null, null, null);
                    return World.NO_FACT;
                });
            }
            world.settle();
        }
    }

    /** What an event loop would answer to a send or a publish. Null if it would let it in. */
    private ApiException refusalAt(Arn resource) {
        Catalog catalog = world.sim.catalog;
        DiskRoom room = new DiskRoom(() -> Long.MAX_VALUE, 0, world.sim.clock)
                .cappedAt(
                        greed == Greed.DISK ? STORAGE_BYTES : Long.MAX_VALUE,
                        catalog.localMeters().storedBytes()::total);
        DiskShares disk = new DiskShares(room, catalog, world.sim.clock);
        try {
            if (resource.service().equals("sqs")) {
                disk.requireRoomInQueue(resource);
            } else {
                disk.requireRoomInTopic(resource);
                new KeptBudget(catalog.localMeters(), catalog.topics()).requireRoom(resource);
            }
            return null;
        } catch (ApiException refusal) {
            return refusal;
        }
    }

    private void publish(int padding) {
        var publication = new Publication(
                topic, world.dice.id(), world.sim.clock.wallMillis(), null, 1, true, null, null, Map.of());
        Body body = Body.seal(
                new Content(textOf(padding).getBytes(UTF_8), List.of(), "sender", null, publication),
                Simulation.SEALER);
        world.call(topic, "publish", state -> {
            state.topics().require(topic).publish(body);
            return World.NO_FACT;
        });
    }

    private static String textOf(int padding) {
        return new Note(NOTE, null, null, null).text() + " ".repeat(padding);
    }

    private void answer(Attempt attempt) {
        if (attempt.form().isConfirmation()) {
            attempt.report().accept(Outcome.DELIVERED);
        } else if (greed == Greed.ATTEMPTS) {
            hangsUntil = world.sim.clock.monotonicMillis() + Webhooks.TIMEOUT_MILLIS;
            // Those that fail are charged apart from those that only are slow, so the account takes two shares.
            Outcome outcome = world.dice.oneIn(4) ? new Outcome.Retry("no answer") : Outcome.DELIVERED;
            world.after(Webhooks.TIMEOUT_MILLIS, () -> attempt.report().accept(outcome));
        } else {
            attempt.report().accept(new Outcome.Rejected(404, "not found"));
        }
    }
}
