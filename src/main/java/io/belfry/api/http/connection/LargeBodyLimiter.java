package io.belfry.api.http.connection;

import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Lets large bodies in a few at a time, in their order. The others wait unread in the kernel's buffers, where they cost
 * no heap, so that a burst of them is slowed down and not refused.
 */
final class LargeBodyLimiter {
    private static final int MAX_WAITING = 256;

    private final long most;
    private final Set<Turn> waiting = new LinkedHashSet<>();
    private long inside;

    enum Place {
        INSIDE,
        WAITING,
        OUTSIDE
    }

    static final class Turn {
        private final Runnable admitted;
        private long bytes;
        private Place place = Place.OUTSIDE;

        /** @param admitted runs on any thread, when a turn that had to wait has come */
        Turn(long bytes, Runnable admitted) {
            this.bytes = bytes;
            this.admitted = admitted;
        }
    }

    LargeBodyLimiter(long most) {
        this.most = most;
    }

    /** It stays outside if the line is too long. */
    synchronized Place enter(Turn turn) {
        if (inside < most) {
            admit(turn);
        } else if (waiting.size() < MAX_WAITING) {
            waiting.add(turn);
            turn.place = Place.WAITING;
        }
        return turn.place;
    }

    /** From the line or from inside. A second time does nothing. */
    synchronized void leave(Turn turn) {
        waiting.remove(turn);
        inside -= turn.place == Place.INSIDE ? turn.bytes : 0;
        turn.place = Place.OUTSIDE;
        admitWaiting();
    }

    /** For a body that did not announce its length, and was taken for the longest. */
    synchronized void shrink(Turn turn, long bytes) {
        inside -= turn.place == Place.INSIDE ? turn.bytes - bytes : 0;
        turn.bytes = bytes;
        admitWaiting();
    }

    private void admitWaiting() {
        while (inside < most && !waiting.isEmpty()) {
            Turn next = waiting.iterator().next();
            waiting.remove(next);
            admit(next);
            next.admitted.run();
        }
    }

    private void admit(Turn turn) {
        inside += turn.bytes;
        turn.place = Place.INSIDE;
    }
}
