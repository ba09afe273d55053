package io.belfry.api.http.connection;

import io.belfry.common.meter.GuardMeters;
import io.belfry.config.Limits;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.util.AttributeKey;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.net.impl.ConnectionBase;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;

/** Limits on all connections together: their number, and the memory in half-read requests and unsent responses. */
public final class ConnectionLimits {
    private static final AttributeKey<AdmissionControl> ADMISSION = AttributeKey.valueOf("admission");

    private final Limits limits;
    private final GuardMeters meters;
    private final Budget halfRead;
    private final Budget unsent;
    private final AdmissionControl admission;

    static final class Budget {
        private final long most;
        private final AtomicLong used = new AtomicLong();

        private Budget(long most) {
            this.most = most;
        }

        /** Returns false if an increase exceeded the budget. The bytes still count until they are given back. */
        boolean change(long bytes) {
            return bytes == 0 || used.addAndGet(bytes) <= most || bytes < 0;
        }

        boolean isExceeded() {
            return used.get() > most;
        }

        private boolean isHalfUsed() {
            return used.get() > most / 2;
        }
    }

    public ConnectionLimits(Limits limits, GuardMeters meters) {
        this.limits = limits;
        this.meters = meters;
        this.halfRead = new Budget(limits.halfReadBytes());
        this.unsent = new Budget(limits.unsentBytes());
        this.admission = new AdmissionControl(limits.workBytes(), unsent::isHalfUsed);
    }

    static Channel channelOf(HttpConnection connection) {
        return ((ConnectionBase) connection).channel();
    }

    /** The admission control of the server that accepted this connection. */
    public static AdmissionControl admissionOf(HttpConnection connection) {
        return channelOf(connection).attr(ADMISSION).get();
    }

    /**
     * The connection handler for one event loop. It checks the loop's connections once a second, so that requests need
     * no timers of their own.
     */
    Handler<HttpConnection> onOneLoop(Vertx vertx) {
        Set<ConnectionWatch> watched = new HashSet<>();
        vertx.setPeriodic(1000, timer -> List.copyOf(watched).forEach(ConnectionWatch::tick));
        return connection -> {
            ChannelHandlerContext context = ((ConnectionBase) connection).channelHandlerContext();
            context.channel().attr(ADMISSION).set(admission);
            ConnectionWatch watch = new ConnectionWatch(this, context.pipeline());
            boolean room = meters.connections().incrementAndGet() <= limits.connections();
            watched.add(watch);
            context.channel().closeFuture().addListener(closed -> {
                watched.remove(watch);
                watch.release();
                meters.connections().decrementAndGet();
            });
            if (!room) {
                watch.refuse(
                        "connections",
                        "503 Service Unavailable",
                        "The server has its " + limits.connections() + " connections. Try again.");
            }
        };
    }

    int slowClientSeconds() {
        return limits.slowClientSeconds();
    }

    Budget halfRead() {
        return halfRead;
    }

    Budget unsent() {
        return unsent;
    }

    boolean isShortOfConnections() {
        return meters.connections().get() > limits.connections() * 0.9;
    }

    boolean isShortOfRoom() {
        return isShortOfConnections() || halfRead.isHalfUsed() || unsent.isHalfUsed();
    }

    void countCutOff(String limit) {
        meters.countCutOff(limit);
    }
}
