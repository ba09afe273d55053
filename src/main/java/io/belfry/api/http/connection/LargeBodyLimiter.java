package io.belfry.api.http.connection;

import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Admits large request bodies a few at a time, in order of arrival. The others wait unread in the kernel's buffers,
 * where they use no heap, so a burst of them is slowed down and not refused.
 */
final class LargeBodyLimiter {
    private static final int MAX_WAITING = 256;

    private final long most;
    private final Set<Turn> waiting = new LinkedHashSet<>();
    private long admittedBytes;

    enum Status {
        ADMITTED,
        WAITING,
        NOT_ADMITTED
    }

    static final class Turn {
        private final Runnable admitted;
        private long bytes;
        private Status status = Status.NOT_ADMITTED;

        /** @param admitted runs, on any thread, when a turn that had to wait is admitted */
        Turn(long bytes, Runnable admitted) {
            this.bytes = bytes;
            this.admitted = admitted;
        }
    }

    LargeBodyLimiter(long most) {
        this.most = most;
    }

    /** The turn is neither admitted nor queued if too many are already waiting. */
    synchronized Status enter(Turn turn) {
        if (admittedBytes < most) {
            admit(turn);
        } else if (waiting.size() < MAX_WAITING) {
            waiting.add(turn);
            turn.status = Status.WAITING;
        }
        return turn.status;
    }

    /** Ends a turn, whether it is waiting or admitted. A second call does nothing. */
    synchronized void leave(Turn turn) {
        waiting.remove(turn);
        admittedBytes -= turn.status == Status.ADMITTED ? turn.bytes : 0;
        turn.status = Status.NOT_ADMITTED;
        admitWaiting();
    }

    /** Corrects the size of a body that did not announce its length, and so was counted at the maximum. */
    synchronized void shrink(Turn turn, long bytes) {
        admittedBytes -= turn.status == Status.ADMITTED ? turn.bytes - bytes : 0;
        turn.bytes = bytes;
        admitWaiting();
    }

    private void admitWaiting() {
        while (admittedBytes < most && !waiting.isEmpty()) {
            Turn next = waiting.iterator().next();
            waiting.remove(next);
            admit(next);
            next.admitted.run();
        }
    }

    private void admit(Turn turn) {
        admittedBytes += turn.bytes;
        turn.status = Status.ADMITTED;
    }
}
