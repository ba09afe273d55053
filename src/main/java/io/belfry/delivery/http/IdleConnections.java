package io.belfry.delivery.http;

import io.netty.util.concurrent.ScheduledFuture;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Kept-alive connections, a stack for each route. A route without any leaves nothing behind. */
final class IdleConnections {
    /** This is less than the 5 seconds after which Node and Apache drop their idle connections. */
    private static final int IDLE_SECONDS = 4;
    /** Bounds the file descriptors that a wide fan-out leaves open. */
    private static final int MAX_IDLE = 1024;

    private record Idle(EndpointConnection connection, ScheduledFuture<?> expiry) {}

    private final Map<PostRequest.Route, Deque<Idle>> stacks = new HashMap<>();
    private int count;

    void keep(PostRequest.Route route, EndpointConnection connection) {
        if (count == MAX_IDLE) {
            connection.close();
            return;
        }
        ScheduledFuture<?> expiry =
                connection.channel().eventLoop().schedule(() -> closeOldest(route), IDLE_SECONDS, TimeUnit.SECONDS);
        stacks.computeIfAbsent(route, absent -> new ArrayDeque<>(2)).addLast(new Idle(connection, expiry));
        count++;
    }

    /** The most recently used connection that is still open, so that spare ones expire. */
    @Nullable
    EndpointConnection take(PostRequest.Route route) {
        EndpointConnection connection;
        do {
            connection = remove(route, true);
        } while (connection != null && !connection.channel().isActive());
        return connection;
    }

    private void closeOldest(PostRequest.Route route) {
        EndpointConnection oldest = remove(route, false);
        if (oldest != null) {
            oldest.close();
        }
    }

    private @Nullable EndpointConnection remove(PostRequest.Route route, boolean newest) {
        Deque<Idle> stack = stacks.get(route);
        if (stack == null) {
            return null;
        }
        Idle idle = newest ? stack.removeLast() : stack.removeFirst();
        if (stack.isEmpty()) {
            stacks.remove(route);
        }
        count--;
        idle.expiry.cancel(false);
        return idle.connection;
    }
}
