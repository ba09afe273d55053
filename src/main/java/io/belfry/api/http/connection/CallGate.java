package io.belfry.api.http.connection;

import java.util.function.LongSupplier;

/**
 * Limits the calls that one event loop has running. Shards and thread pools serve in order of arrival, so a caller's
 * excess waits here, where other callers can pass it. Only its event loop uses it.
 */
final class CallGate {
    private final CallerBudget running;
    private final WaitingLines<Place> waiting;
    private boolean starting;

    CallGate(long capacity) {
        running = new CallerBudget(capacity);
        waiting = new WaitingLines<>(running);
    }

    void forgetIdleOwners() {
        running.forgetIdleOwners();
    }

    private boolean mayStart(Owner owner) {
        return running.heldBy(owner) == 0 || running.hasRoom(owner);
    }

    /** A call that ends at once comes back here, and must not deepen the stack. */
    private void startWaiting() {
        if (starting) {
            return;
        }
        starting = true;
        try {
            for (Place next = waiting.poll(this::mayStart); next != null; next = waiting.poll(this::mayStart)) {
                next.start();
            }
        } finally {
            starting = false;
        }
    }

    /** One call's place among those that run. */
    final class Place {
        private final CallerBudget.Charge charge;
        private final LongSupplier weight;
        private final Runnable call;

        /** @param weight is asked when the call starts */
        Place(Owner owner, LongSupplier weight, Runnable call) {
            this.charge = running.newCharge(owner);
            this.weight = weight;
            this.call = call;
        }

        /** Runs the call, now or when its turn comes. */
        void enter() {
            if (!waiting.has(charge.owner()) && mayStart(charge.owner())) {
                start();
            } else {
                waiting.add(charge.owner(), this);
            }
        }

        /** For a call that has started. A second call does nothing. */
        void leave() {
            charge.set(0);
            startWaiting();
        }

        private void start() {
            charge.set(weight.getAsLong());
            call.run();
        }
    }
}
