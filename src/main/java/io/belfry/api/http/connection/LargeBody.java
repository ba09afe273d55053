package io.belfry.api.http.connection;

import io.netty.channel.Channel;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Takes one large request body through the {@link LargeBodyLimiter}. Only its connection's event loop uses it. */
final class LargeBody {
    private static final long MAX_WAIT_MILLIS = 5000;

    /** A slower sender loses its turn but goes on being read, so that it does not hold up the others. */
    private static final long TURN_MILLIS = 500;

    private final LargeBodyLimiter largeBodies;
    private final Channel channel;
    private final LargeBodyLimiter.Turn turn;
    private final Runnable refuse;
    private @Nullable ScheduledFuture<?> timer;
    private boolean waiting;
    private boolean hasTurn;
    /** Set once the whole body has arrived. */
    private @Nullable Runnable complete;

    LargeBody(LargeBodyLimiter largeBodies, Channel channel, Owner owner, long bytes, Runnable refuse) {
        this.largeBodies = largeBodies;
        this.channel = channel;
        this.refuse = refuse;
        this.turn = largeBodies.new Turn(owner, bytes, () -> channel.eventLoop().execute(this::resume));
    }

    /** Asks for a turn. Returns false if too many bodies are already waiting. */
    boolean start() {
        LargeBodyLimiter.Status status = largeBodies.enter(turn);
        if (status == LargeBodyLimiter.Status.ADMITTED) {
            beginTurn();
        } else if (status == LargeBodyLimiter.Status.WAITING) {
            waiting = true;
            channel.config().setAutoRead(false);
            after(MAX_WAIT_MILLIS, refuse);
        }
        return status != LargeBodyLimiter.Status.NOT_ADMITTED;
    }

    boolean isWaiting() {
        return waiting;
    }

    /**
     * Called when the whole body has arrived. It is passed on in a turn, which lasts until {@link #end}. A body that has
     * lost its turn waits for another, or slow senders that finish together would overload the server and be refused.
     */
    void arrived(long bytes, Runnable passOn) {
        complete = passOn;
        largeBodies.shrink(turn, bytes);
        if (hasTurn) {
            stopWaiting();
            passOn.run();
        } else if (!waiting && !start()) {
            refuse.run();
        }
    }

    private void stopWaiting() {
        if (timer != null) {
            timer.cancel(false);
        }
        if (waiting) {
            waiting = false;
            channel.config().setAutoRead(true);
        }
    }

    void end() {
        stopWaiting();
        hasTurn = false;
        largeBodies.leave(turn);
    }

    private void resume() {
        if (waiting) {
            stopWaiting();
            beginTurn();
        }
    }

    private void beginTurn() {
        hasTurn = true;
        if (complete == null) {
            after(TURN_MILLIS, this::end);
        } else {
            complete.run();
        }
    }

    private void after(long millis, Runnable task) {
        timer = channel.eventLoop().schedule(task, millis, TimeUnit.MILLISECONDS);
    }
}
