package io.belfry.broker.queue;

import io.belfry.broker.state.Reply;
import io.belfry.broker.state.ShardContext;
import io.belfry.broker.state.Timers;
import io.belfry.model.ApiException;
import io.belfry.model.ErrorCode;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The receives that wait on one queue, first come first served. A short poll waits too, if there are messages and the
 * server has no room for them in an answer.
 */
final class LongPolls {
    static final long ROOM_RETRY_MILLIS = 4;
    private static final long MAX_ROOM_WAIT_MILLIS = 5000;
    private static final int MAX_WAITING_FOR_ROOM = 500;
    private static final int FEW = 8;

    private final ShardContext context;
    private final QueueMeter meter;
    private final Supplier<@Nullable ApiException> refusalWhenEmpty;
    private final Set<Poll> waiting = new LinkedHashSet<>();
    private boolean shortOfRoom;
    /**
     * Abandoned polls are swept out when the number of polls has about doubled, so the cost for each poll is constant.
     */
    private int sweepAbove = FEW;

    private final class Poll {
        final ReceiveRequest request;
        final Reply<List<Received>> reply;
        final Timers.Timer timeout = context.timers().create(this::expire);
        boolean overdue;

        Poll(ReceiveRequest request, Reply<List<Received>> reply) {
            this.request = request;
            this.reply = reply;
        }

        void answer(List<Received> messages) {
            timeout.cancel();
            waiting.remove(this);
            LongPolls.this.answer(reply, messages);
        }

        void fail(ApiException error) {
            timeout.cancel();
            waiting.remove(this);
            reply.fail(error);
        }

        /** While there is no room, an empty answer would wrongly say that the queue is empty. */
        private void expire() {
            if (!shortOfRoom) {
                answer(List.of());
            } else if (overdue) {
                fail(noRoom());
            } else {
                overdue = true;
                timeout.noLaterThan(context.now() + MAX_ROOM_WAIT_MILLIS);
            }
        }
    }

    /** @param refusalWhenEmpty gives the error to send in place of an empty answer, or null */
    LongPolls(ShardContext context, QueueMeter meter, Supplier<@Nullable ApiException> refusalWhenEmpty) {
        this.refusalWhenEmpty = refusalWhenEmpty;
        this.meter = meter;
        this.context = context;
    }

    /** Answers a receive, whether or not it has waited. */
    void answer(Reply<List<Received>> reply, List<Received> messages) {
        ApiException refusal = messages.isEmpty() ? refusalWhenEmpty.get() : null;
        if (refusal == null) {
            meter.answered(messages);
            reply.succeed(messages);
        } else {
            reply.fail(refusal);
        }
    }

    void park(ReceiveRequest request, Reply<List<Received>> reply) {
        if (shortOfRoom && waiting.size() >= MAX_WAITING_FOR_ROOM) {
            reply.fail(noRoom());
            return;
        }
        Poll poll = new Poll(request, reply);
        poll.timeout.noLaterThan(context.now() + 1000L * request.waitSeconds());
        waiting.add(poll);
        // Polls whose callers have hung up hold no connection, so nothing else bounds them.
        if (waiting.size() > sweepAbove) {
            endAbandoned();
            sweepAbove = Integer.MAX_VALUE;
        }
        sweepAbove = Math.min(sweepAbove, 2 * waiting.size() + FEW);
    }

    boolean isShortOfRoom() {
        return shortOfRoom;
    }

    /** Called after each attempt to hand out messages. */
    void setShortOfRoom(boolean isShort) {
        shortOfRoom = isShort;
    }

    boolean isEmpty() {
        return waiting.isEmpty();
    }

    void serve(Function<ReceiveRequest, List<Received>> handOut) {
        while (!waiting.isEmpty()) {
            Poll first = waiting.iterator().next();
            if (first.reply.isAbandoned()) {
                first.answer(List.of());
                continue;
            }
            List<Received> messages;
            try {
                messages = handOut.apply(first.request);
            } catch (ApiException keyRefusal) {
                first.fail(keyRefusal);
                continue;
            }
            if (messages.isEmpty() && (shortOfRoom || !first.overdue)) {
                return;
            }
            first.answer(messages);
        }
    }

    void endAbandoned() {
        waiting.stream().filter(poll -> poll.reply.isAbandoned()).toList().forEach(poll -> poll.answer(List.of()));
    }

    /** While there is no room, an empty answer would wrongly say that the queue is empty. */
    void endAll() {
        if (!shortOfRoom) {
            List.copyOf(waiting).forEach(poll -> poll.answer(List.of()));
        }
    }

    void failAll(ApiException error) {
        List.copyOf(waiting).forEach(poll -> poll.fail(error));
    }

    private static ApiException noRoom() {
        return ErrorCode.SERVICE_UNAVAILABLE.with("The server is sending too many messages at once. Try again.");
    }
}
