package io.belfry.cluster;

import io.belfry.model.Clock;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Waits on the calling thread, as a node does while it starts and stops. */
final class Waiting {
    private static final long PAUSE_MILLIS = 40;

    private Waiting() {}

    /** False if the patience ran out first. */
    static boolean until(BooleanSupplier condition, Clock clock, long patienceMillis) {
        long deadline = clock.monotonicMillis() + patienceMillis;
        while (!condition.getAsBoolean()) {
            if (clock.monotonicMillis() > deadline) {
                return false;
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(PAUSE_MILLIS));
        }
        return true;
    }
}
