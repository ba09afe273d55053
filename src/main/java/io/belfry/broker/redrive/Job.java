package io.belfry.broker.redrive;

import io.belfry.broker.redrive.Redrive.State;
import io.belfry.broker.shard.Shard;
import io.belfry.broker.shard.ShardState;
import io.belfry.broker.shard.Shards;
import io.belfry.broker.state.Reply;
import io.belfry.broker.topic.Outcome;
import io.belfry.broker.topic.Redelivery;
import io.belfry.broker.topic.SnsErrors;
import io.belfry.broker.topic.Subscription;
import io.belfry.broker.topic.SubscriptionName;
import io.belfry.broker.topic.Topic;
import io.belfry.broker.topic.TopicView;
import io.belfry.broker.trace.Stage;
import io.belfry.broker.trace.TraceStep;
import io.belfry.common.crypto.Sealer;
import io.belfry.common.model.Arn;
import io.belfry.common.model.ErrorCode;
import io.belfry.common.model.Form;
import io.belfry.storage.Field;
import io.belfry.storage.Kind;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import io.belfry.storage.SealedText;
import io.vertx.core.Future;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One redrive, a slice at a time: read, deliver, remove what was delivered, store the position. A crash in between
 * repeats a slice, and loses nothing.
 */
final class Job {
    /** The endpoint is evidently still down. */
    private static final int MAX_OUTAGES_IN_A_ROW = 64;

    /** Higher, since a run of messages that the endpoint will never take must not shut in those behind them. */
    private static final int MAX_FAILURES_IN_A_ROW = 1000;

    private final Shards shards;
    private final Order order;
    private Redrive progress;
    private byte[] position;

    /**
     * The source shard's counter at the start. What fails or is published later is not part of the job, or a redrive to a
     * failing endpoint would never end. A time would not do, since the clock can be set back.
     */
    private long horizon;

    private int failuresInARow;
    private int outagesInARow;
    private boolean abandoned;

    private record Redeliver(
            Redelivery.Run run, Subscription subscription, String contentType, List<Redelivery.Copy> copies)
            implements Shard.Step<List<Outcome>> {
        @Override
        public void run(ShardState state, Reply<List<Outcome>> reply) {
            state.topics().redelivery().attempt(run, subscription, contentType, copies, reply);
        }
    }

    Job(Shards shards, Order order) {
        this(shards, order, new Redrive(order.source(), State.RUNNING, 0, 0, 0, ""), new byte[0]);
    }

    private Job(Shards shards, Order order, Redrive progress, byte[] position) {
        this.shards = shards;
        this.order = order;
        this.progress = progress;
        this.position = position;
    }

    static Job decode(Shards shards, byte[] stored, Sealer sealer) {
        RecordReader in = new RecordReader(stored);
        Order order = Order.read(in);
        Job job = new Job(
                shards,
                order,
                new Redrive(
                        order.source(),
                        in.choice(State.values()),
                        in.number(),
                        in.number(),
                        in.number(),
                        in.sealedText(Field.SEALED_REASON).open(sealer)),
                in.bytes());
        job.horizon = in.number();
        return job;
    }

    static byte[] keyOf(SubscriptionName subscription) {
        return Kind.REDRIVE.key(subscription.arn().toString());
    }

    Order order() {
        return order;
    }

    Redrive progress() {
        return progress;
    }

    /** Its topic has gone to another node, which goes on from what is stored. */
    void abandon() {
        abandoned = true;
    }

    boolean isAbandoned() {
        return abandoned;
    }

    boolean isRunning() {
        return progress.state() == State.RUNNING;
    }

    void end(State how, String why) {
        if (isRunning()) {
            progress = progress.ended(how, why);
        }
    }

    /** Fails, with the reason, if the order cannot be carried out as things are. */
    Future<?> check() {
        Supply supply =
                Supply.of(order, order.subscription().findIn(shards.catalog().topics()));
        recipient();
        return shards.send(supply.place(), new Supply.Begin(supply)).onSuccess(number -> horizon = number);
    }

    /** The record goes with its topic. */
    Future<Redrive> save() {
        Redrive reached = progress;
        byte[] at = position;
        long upTo = horizon;
        return shards.tell(order.subscription().topic(), progress, state -> {
            if (state.topics().find(order.subscription().topic()) != null) {
                RecordWriter out = order.writeTo(new RecordWriter())
                        .choice(reached.state())
                        .number(reached.delivered())
                        .number(reached.failed())
                        .number(reached.ofOthers())
                        .sealedText(
                                Field.SEALED_REASON,
                                SealedText.of(reached.problem(), state.context().sealer()))
                        .bytes(at)
                        .number(upTo);
                state.context().transaction().put(keyOf(order.subscription()), out.toBytes());
            }
        });
    }

    /** Gives how many milliseconds the slice should have taken, to keep to the rate. */
    Future<Long> runSlice(long nowMillis) {
        Subscription subscription = recipient();
        Supply supply =
                Supply.of(order, order.subscription().findIn(shards.catalog().topics()));
        Pacing pacing = Pacing.of(order, topic(), subscription);

        return shards.send(supply.place(), new Supply.Read(supply, position, horizon, pacing.sliceSize()))
                .compose(slice -> {
                    Opening opening = Opening.of(slice.items(), order, subscription, shards.catalog(), nowMillis);
                    List<Supply.Item> opened = opening.opened();
                    // The filter had its say on a kept or dead-lettered copy, but not yet on an archived message.
                    List<Supply.Item> items = subscription == null || order.source() != Order.Source.ARCHIVE
                            ? opened
                            : opened.stream()
                                    .filter(item ->
                                            subscription.passes(item.body().content()))
                                    .toList();
                    return (subscription == null ? republish(items) : deliver(subscription, items))
                            .compose(outcomes -> settle(supply, subscription, items, outcomes)
                                    .map(outcomes))
                            .compose(outcomes -> trace(opening.unreadable()).map(outcomes))
                            .map(outcomes -> {
                                advance(outcomes, opening.unreadable(), slice);
                                return pacing.millisFor(items.size());
                            });
                });
    }

    private Future<List<Outcome>> deliver(Subscription subscription, List<Supply.Item> items) {
        List<Redelivery.Copy> copies = items.stream()
                .map(item -> new Redelivery.Copy(item.body(), formOf(subscription, item)))
                .toList();
        String contentType =
                subscription.deliveryPolicy(topic().info().settings()).contentType();
        Redeliver attempt = new Redeliver(asRun(), subscription, contentType, copies);
        Arn place = Redelivery.placeOf(subscription);
        // A body that has been opened for an endpoint would arrive closed on another node.
        return subscription.endpoint().queue() == null
                ? shards.await(place, () -> false, attempt)
                : shards.send(place, attempt);
    }

    private Future<List<Outcome>> republish(List<Supply.Item> items) {
        Arn arn = order.subscription().topic();
        Redelivery.Run run = asRun();
        return shards.ask(arn, state -> {
            Topic topic = state.topics().require(arn);
            return items.stream()
                    .map(item -> state.topics().redelivery().republish(run, topic, item.body(), item.sequenceNumber()))
                    .toList();
        });
    }

    /** A message that failed stays in its source. An archive says nothing of who lacks what, so that one is kept. */
    private Future<?> settle(
            Supply supply, @Nullable Subscription subscription, List<Supply.Item> items, List<Outcome> outcomes) {
        if (order.source() == Order.Source.ARCHIVE && subscription != null) {
            return shards.tell(supply.place(), true, state -> keepFailed(state, subscription, items, outcomes));
        }
        return shards.send(
                supply.place(),
                new Removal.All(IntStream.range(0, outcomes.size())
                        .filter(i -> outcomes.get(i) instanceof Outcome.Delivered)
                        .mapToObj(i -> items.get(i).remove())
                        .toList()));
    }

    private void keepFailed(
            ShardState state, Subscription subscription, List<Supply.Item> items, List<Outcome> outcomes) {
        for (int i = 0; i < outcomes.size(); i++) {
            Supply.Item item = items.get(i);
            if (!(outcomes.get(i) instanceof Outcome.Delivered)
                    && state.topics().find(subscription.topic()) != null) {
                long bodyId = state.context().bodies().add(item.body());
                state.topics()
                        .kept()
                        .keep(
                                subscription.arn(),
                                bodyId,
                                formOf(subscription, item),
                                1,
                                outcomes.get(i).reason());
            }
        }
    }

    private Future<?> trace(List<Opening.Unreadable> unreadable) {
        SubscriptionName name = order.subscription();
        return unreadable.isEmpty()
                ? Future.succeededFuture()
                : shards.tell(
                        name.topic(),
                        true,
                        state -> unreadable.forEach(each -> state.topics()
                                .traces()
                                .stepped(
                                        each.publication(),
                                        name.id(),
                                        state.context().wallTime(),
                                        TraceStep.of(Stage.FAILED, each.reason()))));
    }

    /** What is unreadable counts as failed, but says nothing of the endpoint, and no order can be kept by waiting for it. */
    private void advance(List<Outcome> outcomes, List<Opening.Unreadable> unreadable, Supply.Slice slice) {
        byte[] next = slice.next();
        long failed = 0;
        String problem =
                unreadable.isEmpty() ? progress.problem() : unreadable.get(0).reason();
        for (Outcome outcome : outcomes) {
            boolean delivered = outcome instanceof Outcome.Delivered;
            failed += delivered ? 0 : 1;
            failuresInARow = delivered ? 0 : failuresInARow + 1;
            outagesInARow = outcome instanceof Outcome.Retry ? outagesInARow + 1 : 0;
            problem = delivered ? problem : outcome.reason();
        }
        progress = new Redrive(
                order.source(),
                progress.state(),
                progress.delivered() + outcomes.size() - failed,
                progress.failed() + failed + unreadable.size(),
                progress.ofOthers() + slice.ofOthers(),
                problem);
        // Going on past a failure would break a FIFO topic's order.
        if ((failed > 0 && order.subscription().topic().isFifo() && !order.toTopic())
                || outagesInARow >= MAX_OUTAGES_IN_A_ROW
                || failuresInARow >= MAX_FAILURES_IN_A_ROW) {
            end(State.STOPPED, problem);
        } else if (next == null) {
            end(State.COMPLETED, problem);
        } else {
            position = next;
        }
    }

    /** The subscription's settings of today count, since changing them may have been the fix. */
    private Form formOf(Subscription subscription, Supply.Item item) {
        return subscription.formOf(item.sequenceNumber(), order.source() == Order.Source.ARCHIVE);
    }

    /** Null when the messages go to the whole topic. */
    private @Nullable Subscription recipient() {
        Subscription subscription = order.subscription().findIn(shards.catalog().topics());
        if (subscription != null && subscription.status() != Subscription.Status.CONFIRMED) {
            throw ErrorCode.INVALID_STATE.with("The subscription is pending confirmation. Confirm it first.");
        }
        if (order.toTopic()) {
            return null;
        }
        if (subscription == null) {
            throw ErrorCode.NOT_FOUND.with(
                    "The subscription does not exist. What was kept for it can still go to its topic, with --to-topic.");
        }
        if (subscription.settings().options().isPaused() && !order.beganPaused()) {
            throw ErrorCode.INVALID_STATE.with("The subscription was paused.");
        }
        return subscription;
    }

    private Redelivery.Run asRun() {
        return new Redelivery.Run(order.subscription().id(), horizon);
    }

    private TopicView topic() {
        TopicView topic = shards.catalog().topics().get(order.subscription().topic());
        if (topic == null) {
            throw SnsErrors.noSuchTopic();
        }
        return topic;
    }
}
