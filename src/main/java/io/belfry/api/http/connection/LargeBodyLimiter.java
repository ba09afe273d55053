package io.belfry.api.http.connection;

/**
 * Admits large request bodies a few at a time, first those of the sender that holds least. The others wait unread in
 * the kernel's buffers, where they use no heap, so a burst of them is slowed down and not refused.
 */
final class LargeBodyLimiter {
    /** One sender alone gets over 256 of these. */
    private static final int MAX_WAITING = 330;

    private final CallerBudget admittedBytes;
    private final CallerBudget waitingBodies = new CallerBudget(MAX_WAITING);
    private final WaitingLines<Turn> waiting;

    enum Status {
        ADMITTED,
        WAITING,
        NOT_ADMITTED
    }

    final class Turn {
        private final Owner owner;

        private final Runnable onAdmitted;
        private final CallerBudget.Charge admitted;
        private final CallerBudget.Charge inLine;
        private long bytes;

        /** @param onAdmitted runs, on any thread, when a turn that had to wait is admitted */
        Turn(Owner owner, long bytes, Runnable onAdmitted) {
            this.owner = owner;
            this.bytes = bytes;
            this.onAdmitted = onAdmitted;
            this.admitted = admittedBytes.newCharge(owner);
            this.inLine = waitingBodies.newCharge(owner);
        }
    }

    LargeBodyLimiter(long capacity) {
        admittedBytes = new CallerBudget(capacity);
        waiting = new WaitingLines<>(admittedBytes);
    }

    /** The turn is neither admitted nor queued if its owner has too many waiting. */
    synchronized Status enter(Turn turn) {
        if (admittedBytes.hasRoom(turn.owner)) {
            turn.admitted.set(turn.bytes);
            return Status.ADMITTED;
        }
        if (!waitingBodies.hasRoom(turn.owner)) {
            return Status.NOT_ADMITTED;
        }
        turn.inLine.set(1);
        waiting.add(turn.owner, turn);
        return Status.WAITING;
    }

    /** Ends a turn, whether it is waiting or admitted. A second call does nothing. */
    synchronized void leave(Turn turn) {
        waiting.remove(turn.owner, turn);
        turn.inLine.set(0);
        turn.admitted.set(0);
        admitWaiting();
    }

    /** Corrects the size of a body that did not announce its length, and so was counted at the maximum. */
    synchronized void shrink(Turn turn, long bytes) {
        turn.bytes = bytes;
        turn.admitted.set(Math.min(bytes, turn.admitted.amount()));
        admitWaiting();
    }

    synchronized void forgetIdleOwners() {
        admittedBytes.forgetIdleOwners();
        waitingBodies.forgetIdleOwners();
    }

    private void admitWaiting() {
        for (Turn next = waiting.poll(admittedBytes::hasRoom);
                next != null;
                next = waiting.poll(admittedBytes::hasRoom)) {
            next.inLine.set(0);
            next.admitted.set(next.bytes);
            next.onAdmitted.run();
        }
    }
}
