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

    LargeBody(LargeBodyLimiter largeBodies, Channel channel, long bytes, Runnable refuse) {
        this.largeBodies = largeBodies;
        this.channel = channel;
        this.refuse = refuse;
        this.turn = new LargeBodyLimiter.Turn(bytes, () -> channel.eventLoop().execute(this::resume));
    }

    /** Asks for a turn. Returns false if too many bodies are already waiting. */
    boolean start() {
        LargeBodyLimiter.Status status = largeBodies.enter(turn);
        if (status == LargeBodyLimiter.Status.ADMITTED) {
            after(TURN_MILLIS, this::end);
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

    /** Called when the whole body has arrived. The turn no longer times out, and lasts until {@link #end}. */
    void arrived(long bytes) {
        stopWaiting();
        largeBodies.shrink(turn, bytes);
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
        largeBodies.leave(turn);
    }

    private void resume() {
        if (waiting) {
            stopWaiting();
            after(TURN_MILLIS, this::end);
        }
    }

    private void after(long millis, Runnable task) {
        timer = channel.eventLoop().schedule(task, millis, TimeUnit.MILLISECONDS);
    }
}
