package io.belfry.broker.resend;

import io.belfry.broker.state.ShardContext;
import io.belfry.broker.state.Timers;
import io.belfry.model.ApiException;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * Sends a source's messages to a target, a slice at a time. The next slice waits until every message of the last one
 * has its outcome, so a run is never more than a slice ahead of whoever receives it.
 *
 * <p>The owner stores {@link #progress} in every turn in which it has called a method here. So the cursor moves in the
 * same commit that stores the messages on their way, and a crash neither skips a message nor sends it twice.
 */
public final class Resender<M> {
    /** The endpoint is evidently still down. */
    private static final int MAX_OUTAGES_IN_A_ROW = 64;
    /** This is higher, so that a few messages that the endpoint will never take do not shut in those behind them. */
    private static final int MAX_FAILURES_IN_A_ROW = 1000;

    private static final long RETRY_MILLIS = 200;

    private final ShardContext context;
    private final ResendSource<M> source;
    private final ResendTarget<M> target;
    private final Supplier<CallerPermissions> caller;

    private ResendProgress.State state;
    private long delivered;
    private long failed;
    private long ofOthers;
    private String problem;
    private byte[] cursor;
    private int underWay;
    private long notBefore;

    private int failuresInARow;
    private int outagesInARow;
    private boolean lastSliceWasEmpty;

    /** @param caller gives the permissions that whoever started the run has now */
    public Resender(
            ShardContext context,
            ResendSource<M> source,
            ResendTarget<M> target,
            Supplier<CallerPermissions> caller,
            ResendProgress from) {
        this.context = context;
        this.source = source;
        this.target = target;
        this.caller = caller;
        this.state = from.state();
        this.delivered = from.delivered();
        this.failed = from.failed();
        this.ofOthers = from.ofOthers();
        this.problem = from.problem();
        this.cursor = from.cursor();
        this.underWay = from.underWay();
        this.notBefore = from.notBefore();
    }

    public ResendProgress progress() {
        return new ResendProgress(state, delivered, failed, ofOthers, problem, cursor, underWay, notBefore);
    }

    /** Sends the next slice if it is due, and returns when to call again. The owner also calls after each outcome. */
    public long step() {
        if (state != ResendProgress.State.RUNNING || underWay > 0) {
            return Timers.NEVER;
        }
        if (context.now() < notBefore) {
            return notBefore;
        }
        try {
            return sendSlice(caller.get());
        } catch (ApiException refusal) {
            if (!refusal.code().isSenderFault()) {
                return context.now() + RETRY_MILLIS;
            }
            end(ResendProgress.State.STOPPED, target.reasonFor(refusal));
            return Timers.NEVER;
        }
    }

    /** Takes the outcome of a message that was under way. Only a delivered message leaves its source. */
    public void settle(ResendTicket ticket, Disposition outcome) {
        underWay--;
        record(ticket.position(), outcome);
        if (ticket.stopsAtFailure() && outcome.isFailure()) {
            end(ResendProgress.State.STOPPED, problem);
        }
    }

    /** The messages that are under way still get their outcomes. */
    public void cancel() {
        end(ResendProgress.State.CANCELLED, "");
    }

    private long sendSlice(CallerPermissions permissions) {
        Pacing pacing = target.prepare(permissions);
        // However low the rate is, a stretch of the source with nothing to send is crossed quickly.
        ResendSource.Page<M> page = source.read(cursor, lastSliceWasEmpty ? ShardContext.SLICE : pacing.sliceSize());
        BooleanSupplier room = context.roomForCopies();
        int sent = 0;
        int bytes = 0;
        while (page.entries().hasNext()) {
            if (sent == pacing.sliceSize() || bytes > ShardContext.SLICE_BYTES || !room.getAsBoolean()) {
                return context.now();
            }
            ResendSource.Entry<M> entry = page.entries().next();
            M message = entry.message();
            Disposition disposition =
                    message == null ? Disposition.SKIPPED : target.send(message, entry.position(), permissions);
            if (disposition.kind() == Disposition.Kind.NOT_YET) {
                return context.now() + RETRY_MILLIS;
            }
            record(entry.position(), disposition);
            cursor = entry.position();
            bytes += entry.bytes();
            ofOthers += entry.isOfOthers() ? 1 : 0;
            sent += disposition.isAttempt() ? 1 : 0;
            notBefore = context.now() + pacing.millisFor(sent);
            lastSliceWasEmpty = sent == 0;
            if (state != ResendProgress.State.RUNNING) {
                return Timers.NEVER;
            }
        }
        if (page.isLast() && underWay == 0) {
            end(ResendProgress.State.COMPLETED, problem);
            return Timers.NEVER;
        }
        return Math.max(context.now(), page.readOnAt());
    }

    private void record(byte[] position, Disposition disposition) {
        switch (disposition.kind()) {
            case UNDER_WAY -> underWay++;
            case DELIVERED -> {
                delivered++;
                failuresInARow = 0;
                outagesInARow = 0;
                source.remove(position);
            }
            case REJECTED, OUTAGE -> {
                countFailure(disposition);
                failuresInARow++;
                outagesInARow = disposition.kind() == Disposition.Kind.OUTAGE ? outagesInARow + 1 : 0;
                if (outagesInARow >= MAX_OUTAGES_IN_A_ROW || failuresInARow >= MAX_FAILURES_IN_A_ROW) {
                    end(ResendProgress.State.STOPPED, problem);
                }
            }
            case PASSED_OVER -> countFailure(disposition);
            case SKIPPED, NOT_YET -> {}
        }
    }

    private void countFailure(Disposition failure) {
        failed++;
        if (state == ResendProgress.State.RUNNING) {
            problem = failure.reason();
        }
    }

    private void end(ResendProgress.State how, String why) {
        if (state == ResendProgress.State.RUNNING) {
            state = how;
            problem = why;
        }
    }
}
