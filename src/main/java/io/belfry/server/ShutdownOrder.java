package io.belfry.server;

import java.util.ArrayDeque;
import java.util.Deque;

/** Stops a server's parts in the reverse of the order in which they started. */
final class ShutdownOrder {
    private final Deque<Runnable> stops = new ArrayDeque<>();

    void push(Runnable stop) {
        stops.push(stop);
    }

    /** For a part that must outlast all the others. */
    void addLast(Runnable stop) {
        stops.addLast(stop);
    }

    void remove(Runnable stop) {
        stops.remove(stop);
    }

    void runAll() {
        while (!stops.isEmpty()) {
            stops.pop().run();
        }
    }
}
