package io.belfry.storage;

import io.belfry.common.model.Clock;
import io.belfry.common.model.ErrorCode;
import java.io.File;
import java.nio.file.Path;
import java.util.function.LongSupplier;

/**
 * Refuses new messages while the disk is nearly full. The rest is reserved so that receives and deletes, which free
 * room, can still be written. Safe for any thread.
 */
public final class DiskRoom {
    public static final DiskRoom UNLIMITED = new DiskRoom(() -> Long.MAX_VALUE, 0, Clock.SYSTEM);

    private static final long LARGEST_RESERVE_BYTES = 512L << 20;
    private static final long CHECK_INTERVAL_MILLIS = 100;

    private final LongSupplier usableBytes;
    private final long reserveBytes;
    private final Clock clock;
    private volatile long nextCheck = Long.MIN_VALUE;
    private volatile boolean full;

    public DiskRoom(LongSupplier usableBytes, long reserveBytes, Clock clock) {
        this.usableBytes = usableBytes;
        this.reserveBytes = reserveBytes;
        this.clock = clock;
    }

    public static DiskRoom of(Path folder, Clock clock) {
        File volume = folder.toFile();
        return new DiskRoom(volume::getUsableSpace, Math.min(LARGEST_RESERVE_BYTES, volume.getTotalSpace() / 4), clock);
    }

    /** @throws ApiException that clients retry */
    public void requireRoom() {
        long now = clock.monotonicMillis();
        if (now >= nextCheck) {
            nextCheck = now + CHECK_INTERVAL_MILLIS;
            full = usableBytes.getAsLong() < reserveBytes;
        }
        if (full) {
            throw ErrorCode.SERVICE_UNAVAILABLE.with("The server's disk has less than " + (reserveBytes >> 20)
                    + " MiB free, so it takes no new messages. Consume or purge some, or free space on the disk.");
        }
    }
}
