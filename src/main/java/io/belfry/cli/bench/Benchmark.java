package io.belfry.cli.bench;

import static java.util.Objects.requireNonNullElse;

import io.belfry.cli.client.AwsClient;
import io.belfry.cli.client.ClientProfile;
import io.belfry.cli.client.Loops;
import io.belfry.model.Clock;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Sends and receives through the public APIs on one event loop, and accounts for every acknowledged message. */
public final class Benchmark {
    /** Senders pause when this many messages are unreceived, so that the measured rate is end to end. */
    private static final int MAX_LEAD_MESSAGES = 1000;

    private static final long MAX_LEAD_BYTES = 16 << 20;
    /**
     * How long to wait for missing messages. It exceeds the visibility timeout, so a message whose receive failed can
     * come back.
     */
    private static final long SILENCE_MILLIS = 35_000;

    private static final long PAUSE_AFTER_ERROR_MILLIS = 100;
    private static final int MAX_LATENCY_SAMPLES = 1 << 20;

    private final Vertx vertx;
    private final BenchPlan plan;
    private final BenchResources resources;
    private final MessageTally tally;
    private final ProgressListener progress;
    private final Deque<Promise<Void>> heldSenders = new ArrayDeque<>();
    private final List<Long> ackNanos = new ArrayList<>();
    private final long maxLead;
    private int nextId;
    private int nextQueue;
    private boolean sending = true;
    private long errors;
    private @Nullable String firstError;
    private Sample start;
    private Sample sendEnd;
    private Sample drainStart;
    private Sample lastArrival;

    private record Sample(long nanos, long sent, long received) {
        double perSecond(Sample earlier, ToLongFunction<Sample> count) {
            return (count.applyAsLong(this) - count.applyAsLong(earlier)) * 1e9 / Math.max(1, nanos - earlier.nanos);
        }
    }

    private Benchmark(Vertx vertx, ClientProfile profile, BenchPlan plan, ProgressListener progress) {
        Payloads payloads = new Payloads(plan);
        this.vertx = vertx;
        this.plan = plan;
        this.resources = new BenchResources(
                new AwsClient(vertx, profile, plan.connections() + plan.copies(), Clock.SYSTEM), plan, payloads);
        this.tally = new MessageTally(plan, payloads);
        this.progress = progress;
        this.maxLead = Math.min(MAX_LEAD_MESSAGES, MAX_LEAD_BYTES / plan.bodyBytes()) * plan.copies();
        this.start = sample();
        this.sendEnd = start;
        this.drainStart = start;
        this.lastArrival = start;
    }

    /** Makes its own queues and topic, and deletes them afterwards. */
    public static Future<BenchReport> run(
            Vertx vertx, ClientProfile profile, BenchPlan plan, ProgressListener progress) {
        return Loops.onEventLoop(vertx, () -> new Benchmark(vertx, profile, plan, progress).run());
    }

    private Future<BenchReport> run() {
        return resources.create().compose(made -> measure()).eventually(resources::delete);
    }

    private Future<BenchReport> measure() {
        start = sample();
        AtomicReference<Sample> previous = new AtomicReference<>(start);
        long ticker = vertx.setPeriodic(1000, tick -> tellProgress(previous.getAndSet(sample())));
        if (plan.backlog() == 0) {
            vertx.setTimer(Math.max(1, plan.warmup().toMillis()), warm -> {
                start = sample();
                ackNanos.clear();
                vertx.setTimer(plan.duration().toMillis(), over -> stopSending());
            });
        }
        boolean together = plan.receivesWhileSending();
        int receivers =
                together ? Math.max(1, plan.connections() / 2 / plan.queues()) * plan.queues() : plan.connections();
        Future<Void> sent = Loops.repeat(together ? plan.connections() / 2 : plan.connections(), this::send)
                .onComplete(over -> stopSending());
        Future<Void> received = together
                ? Loops.repeat(
                        receivers, loop -> sent.isComplete() && isDrained() ? null : receive(loop % plan.queues()))
                : sent.compose(over -> progress.backlogSent()).compose(ready -> drain(receivers));
        return received.onComplete(over -> vertx.cancelTimer(ticker)).map(over -> report());
    }

    /** Each FIFO group has one sender, so the message numbers within a group are increasing. */
    private @Nullable Future<?> send(int sender) {
        int count = plan.backlog() == 0 ? plan.batch() : Math.min(plan.batch(), plan.backlog() - nextId);
        if (!sending || count == 0) {
            return null;
        }
        if (plan.receivesWhileSending() && tally.outstanding() >= maxLead) {
            Promise<Void> room = Promise.promise();
            heldSenders.add(room);
            return room.future();
        }
        List<Integer> ids = IntStream.range(nextId, nextId + count).boxed().toList();
        nextId += count;
        long began = System.nanoTime();
        return tolerating(resources.send(ids, sender).onSuccess(acknowledged -> {
            ids.forEach(tally::acknowledge);
            if (ackNanos.size() < MAX_LATENCY_SAMPLES) {
                ackNanos.add(System.nanoTime() - began);
            }
        }));
    }

    private Future<?> receive(int queue) {
        return tolerating(resources.receive(queue).compose(messages -> {
            if (messages.isEmpty()) {
                return Future.succeededFuture();
            }
            messages.forEach(message -> tally.arrive(queue, message.body(), message.group()));
            lastArrival = sample();
            if (tally.outstanding() < maxLead) {
                releaseSenders();
            }
            return resources.deleteMessages(queue, messages);
        }));
    }

    private Future<Void> drain(int receivers) {
        drainStart = sample();
        lastArrival = drainStart;
        return Loops.repeat(receivers, loop -> isDrained() ? null : receive(nextOutstandingQueue()));
    }

    private int nextOutstandingQueue() {
        do {
            nextQueue = (nextQueue + 1) % plan.queues();
        } while (!tally.hasOutstanding(nextQueue));
        return nextQueue;
    }

    private boolean isDrained() {
        return tally.outstanding() == 0
                || (System.nanoTime() - Math.max(lastArrival.nanos, sendEnd.nanos)) / 1_000_000 > SILENCE_MILLIS;
    }

    private void stopSending() {
        if (sending) {
            sending = false;
            sendEnd = sample();
            releaseSenders();
        }
    }

    private void releaseSenders() {
        for (int held = heldSenders.size(); held > 0; held--) {
            heldSenders.remove().complete();
        }
    }

    /** A failed call is counted and the run goes on, so that it can continue through a server restart. */
    private Future<?> tolerating(Future<?> call) {
        return call.transform(result -> {
            if (result.succeeded()) {
                return Future.succeededFuture();
            }
            errors++;
            firstError =
                    requireNonNullElse(firstError, String.valueOf(result.cause().getMessage()));
            return vertx.timer(PAUSE_AFTER_ERROR_MILLIS);
        });
    }

    private void tellProgress(Sample previous) {
        Sample now = sample();
        progress.tell(String.format(
                Locale.ROOT,
                "%,9.0f sent/s  %,9.0f received/s  %,11d waiting  %d errors",
                now.perSecond(previous, Sample::sent),
                now.perSecond(previous, Sample::received),
                tally.outstanding(),
                errors));
    }

    private BenchReport report() {
        Collections.sort(ackNanos);
        double received = plan.receivesWhileSending()
                ? sendEnd.perSecond(start, Sample::received)
                : lastArrival.perSecond(drainStart, Sample::received);
        return new BenchReport(
                sendEnd.perSecond(start, Sample::sent),
                received,
                ackMillis(0.5),
                ackMillis(0.99),
                tally.check(errors),
                firstError);
    }

    private double ackMillis(double quantile) {
        return ackNanos.isEmpty() ? 0 : ackNanos.get((int) (quantile * ackNanos.size())) / 1e6;
    }

    private Sample sample() {
        return new Sample(System.nanoTime(), tally.sent(), tally.received());
    }
}
