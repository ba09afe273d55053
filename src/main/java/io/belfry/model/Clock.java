package io.belfry.model;

/** The only source of time, so that tests can drive it. Safe for any thread. */
public interface Clock {
    Clock SYSTEM = new Clock() {
        @Override
        public long wallMillis() {
            return System.currentTimeMillis();
        }

        @Override
        public long monotonicMillis() {
            return System.nanoTime() / 1_000_000;
        }
    };

    /** Milliseconds since the epoch, for timestamps that people see. It may jump either way. */
    long wallMillis();

    /** Milliseconds from an arbitrary origin, for deadlines. It never jumps. */
    long monotonicMillis();

    /**
     * The wall time that other machines see, for request signatures. It differs from {@link #wallMillis} only when a
     * test has advanced the server's clock.
     */
    default long outsideMillis() {
        return wallMillis();
    }
}
