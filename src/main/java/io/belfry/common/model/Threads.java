package io.belfry.common.model;

import java.time.Duration;

/** Waiting for threads at a stop, where an interrupt only means to stop waiting. */
public final class Threads {
    private Threads() {}

    public static void join(Thread thread) {
        join(thread, Duration.ZERO);
    }

    /** @param patience zero for no limit */
    public static void join(Thread thread, Duration patience) {
        try {
            thread.join(patience.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
