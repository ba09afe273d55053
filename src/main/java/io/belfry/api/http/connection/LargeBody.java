package io.belfry.api.http.connection;

import io.netty.channel.Channel;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One large body's way through the {@link LargeBodyLimiter}. It is used from its connection's event loop. */
final class LargeBody {
    private static final long PATIENCE_MILLIS = 5000;

    /** A sender that needs longer reads on without its turn, so that it holds up nobody. */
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

    /** False if there is not even room to wait. */
    boolean start() {
        LargeBodyLimiter.Place place = largeBodies.enter(turn);
        if (place == LargeBodyLimiter.Place.INSIDE) {
            after(TURN_MILLIS, this::end);
        } else if (place == LargeBodyLimiter.Place.WAITING) {
            waiting = true;
            channel.config().setAutoRead(false);
            after(PATIENCE_MILLIS, refuse);
        }
        return place != LargeBodyLimiter.Place.OUTSIDE;
    }

    boolean isWaiting() {
        return waiting;
    }

    /** From now on it keeps its turn until it ends. */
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
