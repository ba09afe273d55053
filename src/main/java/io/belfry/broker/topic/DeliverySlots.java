package io.belfry.broker.topic;

import io.belfry.broker.state.ShardContext;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.IntSupplier;

/**
 * Bounds the attempts that a shard has under way, and so its sockets and memory. Most of the room is reserved for each
 * subscription's first attempt, so hung endpoints can make a healthy one slower but cannot stop it.
 */
final class DeliverySlots {
    private static final int SHARED_ATTEMPTS = 1024;
    private static final int ALL_ATTEMPTS = 4096;
    private static final long MOST_BYTES = 48L << 20;
    /** A first attempt of this size starts even when hanging large ones have used up the bytes. */
    private static final int SMALL_BYTES = 8 << 10;

    /** What wakes each subscription that found no room for its first attempt. */
    private final Set<Runnable> starved = new LinkedHashSet<>();

    private final Runnable roomFreed;
    private final long allBytes;
    private int attempts;
    private long bytes;

    DeliverySlots(ShardContext context, int shards) {
        // An attempt takes several times its body: sealed, opened, in its envelope, and on the wire.
        this.allBytes = Math.min(MOST_BYTES, Runtime.getRuntime().maxMemory() / 16 / shards);
        this.roomFreed = context.oncePerTurn(this::wakeOldestStarved);
    }

    /** @param weight of the attempt's body */
    boolean hasRoom(int ownAttempts, IntSupplier weight, Runnable wake) {
        if (ownAttempts > 0) {
            return attempts < SHARED_ATTEMPTS && bytes < allBytes / 3;
        }
        if (hasReservedRoom() || (attempts < SHARED_ATTEMPTS && weight.getAsInt() <= SMALL_BYTES)) {
            return true;
        }
        starved.add(wake);
        return false;
    }

    void take(int weight) {
        attempts++;
        bytes += weight;
    }

    void release(int weight) {
        attempts--;
        bytes -= weight;
        roomFreed.run();
    }

    /** One at a time: the one that is woken takes its room before this runs again. */
    private void wakeOldestStarved() {
        if (!starved.isEmpty() && hasReservedRoom()) {
            Iterator<Runnable> oldest = starved.iterator();
            Runnable wake = oldest.next();
            oldest.remove();
            wake.run();
            roomFreed.run();
        }
    }

    private boolean hasReservedRoom() {
        return attempts < ALL_ATTEMPTS && bytes < allBytes;
    }

    boolean areFree() {
        return attempts == 0;
    }
}
