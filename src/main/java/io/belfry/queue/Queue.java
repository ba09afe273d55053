package io.belfry.queue;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.belfry.meter.QueueCount;
import io.belfry.model.Accepted;
import io.belfry.model.ErrorCode;
import io.belfry.state.RecentAnswers;
import io.belfry.state.Reply;
import io.belfry.state.ShardContext;
import io.belfry.state.Timers;
import io.belfry.store.Body;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One queue's state machine: what goes in, what time does to it, and what receipts may do. */
public final class Queue {
    private final ShardContext context;
    private final Post post;
    private final Timers.Timer timer;
    private final Runnable changed;
    private final LongPolls longPolls;
    private final MoveTasks moveTasks;
    private final QueueMeter meter;
    private Chaos.@Nullable Dice dice;
    private QueueInfo info;
    private Backlog backlog;
    private boolean deleted;

    Queue(ShardContext context, Post post, QueueInfo info, QueueMeter meter) {
        this.meter = meter;
        this.context = context;
        this.post = post;
        this.info = info;
        this.backlog = new Backlog(context, info.space(), info.arn().isFifo());
        this.changed = context.oncePerTurn(this::finishTurn);
        this.timer = context.timers().create(changed);
        this.longPolls = new LongPolls(context, meter);
        this.moveTasks = new MoveTasks(context, post, info.id(), this);
    }

    void restore() {
        backlog.restore();
        changed.run();
    }

    public QueueInfo info() {
        return info;
    }

    public MoveTasks moveTasks() {
        return moveTasks;
    }

    public QueueCounts counts() {
        catchUp();
        return backlog.counts();
    }

    /** @param delaySeconds null for the queue's own delay */
    public Accepted send(Header header, Body body, @Nullable Integer delaySeconds) {
        int delay = requireNonNullElse(delaySeconds, info.settings().delaySeconds());
        Accepted accepted = enqueue(header, context.bodies().add(body), 0, delay, header.deduplicationId(), null);
        meter.sent(body.content().size());
        return accepted;
    }

    /** @param sentBytes 0 for a message from another queue, which does not count as sent */
    Acceptance accept(Parcel parcel, int sentBytes, @Nullable String deduplicationKey) {
        Header header = parcel.header();
        Accepted accepted = enqueue(
                header,
                parcel.bodyId(),
                parcel.ageMillis(),
                info.settings().delaySeconds(),
                deduplicationKey,
                deduplicationKey == null ? null : parcel.departure());
        if (sentBytes > 0) {
            meter.sent(sentBytes);
        }
        return accepted.messageId().equals(header.id()) ? Acceptance.TAKEN : new Acceptance.Duplicate();
    }

    private Accepted enqueue(
            Header header,
            long bodyId,
            long ageMillis,
            int delaySeconds,
            @Nullable String deduplicationKey,
            RecentAnswers.@Nullable Departure departure) {
        QueueSettings.Fifo fifo = info.settings().fifo();
        long number = context.nextNumber();
        Accepted accepted = new Accepted(header.id(), fifo == null ? 0 : number);
        if (fifo != null && deduplicationKey != null) {
            String scope = fifo.deduplicatesPerGroup() ? requireNonNull(header.group()) : "";
            var id = new RecentAnswers.Id(info.space(), scope, deduplicationKey);
            Accepted first = context.recentAnswers().deduplicate(id, accepted, departure);
            if (!first.equals(accepted)) {
                meter.add(QueueCount.DEDUPLICATED, 1);
                return first;
            }
        }
        Entry entry = new Entry(number, bodyId, context.now() - ageMillis, accepted.sequenceNumber(), header);
        Chaos chaos = info.settings().chaos();
        if (chaos == null) {
            file(entry, 1000L * delaySeconds);
        } else {
            dice = requireNonNullElse(dice, new Chaos.Dice());
            for (long extra : dice.delaysMillis(chaos)) {
                file(entry.renumbered(context.nextNumber()), 1000L * delaySeconds + extra);
            }
        }
        changed.run();
        return accepted;
    }

    private void file(Entry entry, long delayMillis) {
        boolean fifo = info.settings().fifo() != null;
        if (!fifo && delayMillis > 0) {
            backlog.delay(entry, context.now() + delayMillis);
        } else if (fifo && (info.settings().delaySeconds() > 0 || backlog.firstDelayed() != null)) {
            // Sorted by arrival, so that shortening the queue's delay cannot reorder a group.
            backlog.delay(entry, context.now());
        } else {
            backlog.append(entry);
        }
    }

    public void receive(ReceiveRequest request, Reply<List<Received>> reply) {
        catchUp();
        if (backlog.inFlight() >= QueueLimits.MAX_IN_FLIGHT
                && request.waitSeconds() == 0
                && !info.arn().isFifo()) {
            throw ErrorCode.OVER_LIMIT.with("The queue has " + QueueLimits.MAX_IN_FLIGHT
                    + " messages in flight. Delete some before receiving more.");
        }
        List<Received> messages = reply.isAbandoned() ? List.of() : handOut(request);
        if (messages.isEmpty() && (request.waitSeconds() > 0 || longPolls.isShortOfRoom())) {
            longPolls.park(request, reply);
        } else {
            meter.answered(messages);
            reply.succeed(messages);
        }
    }

    private List<Received> handOut(ReceiveRequest request) {
        Handout handout = new Handout(context, post, info, backlog, meter, request);
        List<Received> messages = handout.run();
        longPolls.setShortOfRoom(messages.isEmpty() && handout.ranOutOfRoom());
        return messages;
    }

    public ReceiptOutcome delete(Receipt receipt) {
        return withReceived(receipt, ReceiptOutcome.DONE, entry -> {
            backlog.deleteReceived(entry);
            meter.add(QueueCount.DELETED, 1);
            return ReceiptOutcome.DONE;
        });
    }

    public ReceiptOutcome changeVisibility(Receipt receipt, int seconds) {
        return withReceived(receipt, ReceiptOutcome.GONE, entry -> {
            long until = context.now() + 1000L * seconds;
            // Whole seconds, so that a consumer can ask for the maximum right after it receives.
            if ((until - entry.receivedAt) / 1000 > QueueLimits.MAX_VISIBILITY_SECONDS) {
                return ReceiptOutcome.TOO_LONG;
            }
            backlog.moveLease(entry, until);
            return ReceiptOutcome.DONE;
        });
    }

    private ReceiptOutcome withReceived(
            Receipt receipt, ReceiptOutcome ifGone, Function<Entry, ReceiptOutcome> action) {
        if (receipt.queueMark() != info.receiptMark()) {
            return ReceiptOutcome.FOREIGN;
        }
        changed.run();
        Entry entry = backlog.findReceived(receipt.number());
        if (entry == null) {
            return ifGone;
        }
        boolean current = entry.header.receiveCount() == receipt.receiveCount() && entry.visibleAt > context.now();
        return current || !info.arn().isFifo() ? action.apply(entry) : ReceiptOutcome.EXPIRED;
    }

    /**
     * Messages as they are stored, group by group and each group in order, without delayed ones. Nothing changes.
     *
     * @param after the key of the last that was seen, or null to start
     */
    public List<Glimpse> browse(byte @Nullable [] after, int limit) {
        catchUp();
        return backlog.browse(after, limit);
    }

    /** Does nothing if the message has gone since it was seen. */
    public void remove(byte[] glimpsedKey) {
        backlog.removeAt(glimpsedKey);
        changed.run();
    }

    /** The oldest message that could be received, left in place. */
    @Nullable
    Entry oldest() {
        Group group = backlog.groups().oldest();
        return group == null ? null : group.next();
    }

    /** Deletes the message that {@link #oldest} gave. */
    void removeOldest() {
        Group group = requireNonNull(backlog.groups().oldest());
        backlog.discard(group, group.take());
        backlog.groups().rank(group);
        changed.run();
    }

    void update(QueueInfo updated) {
        if (updated.space() != info.space()) {
            backlog.destroy();
            backlog = new Backlog(context, updated.space(), updated.arn().isFifo());
        }
        info = updated;
        changed.run();
    }

    void destroy() {
        deleted = true;
        timer.cancel();
        backlog.destroy();
        moveTasks.destroy();
        meter.remove();
        longPolls.failAll(Queues.noSuchQueue());
    }

    /** Applies the time that has passed. What exceeds one slice is left for the timer. */
    private void catchUp() {
        changed.run();
        applyTime();
    }

    private void applyTime() {
        backlog.endDueLeases();
        for (int i = 0; i < ShardContext.SLICE && firstDelayEnd() <= context.now(); i++) {
            backlog.releaseFirstDelayed();
        }
        for (int i = 0; i < ShardContext.SLICE && firstExpiry() <= context.now(); i++) {
            removeOldest();
            meter.add(QueueCount.EXPIRED, 1);
        }
    }

    /** Long polls are served last, so that they get whole batches. */
    private void finishTurn() {
        if (deleted) {
            return;
        }
        applyTime();
        longPolls.serve(this::handOut);
        if (!longPolls.isEmpty() && longPolls.isShortOfRoom()) {
            timer.noLaterThan(context.now() + LongPolls.ROOM_RETRY_MILLIS);
        } else if (!longPolls.isEmpty() && backlog.inFlight() < QueueLimits.MAX_IN_FLIGHT && oldest() != null) {
            // The receive spent its slice on dead letters, so it goes on in the next turn.
            timer.noLaterThan(context.now());
        }
        timer.noLaterThan(Math.min(backlog.firstLeaseEnd(), Math.min(firstDelayEnd(), firstExpiry())));
        backlog.saveCounts();
        Entry oldest = oldest();
        meter.show(
                backlog.counts(),
                oldest == null ? 0 : context.wallTime() - (context.now() - oldest.bornAt),
                backlog.groupsInFlight());
    }

    private long firstDelayEnd() {
        Backlog.Delayed first = backlog.firstDelayed();
        if (first == null) {
            return Timers.NEVER;
        }
        return first.time() + (info.arn().isFifo() ? 1000L * info.settings().delaySeconds() : 0);
    }

    private long firstExpiry() {
        Entry oldest = oldest();
        return oldest == null ? Timers.NEVER : oldest.expiresAt(info.settings());
    }

    void endAbandonedPolls() {
        longPolls.endAbandoned();
    }

    void endLongPolls() {
        longPolls.endAll();
    }
}
