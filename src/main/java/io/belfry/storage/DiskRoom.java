package io.belfry.storage;

import io.belfry.model.Clock;
import io.belfry.model.ErrorCode;
import java.io.File;
import java.nio.file.Path;
import java.util.function.LongSupplier;

/**
 * Tells how much room is left for messages, given the volume's free space, a reserve and the operator's cap. The
 * reserve lets receives and deletes, which free room, still be written. It is safe for any thread.
 */
public final class DiskRoom {
    public static final DiskRoom UNLIMITED = new DiskRoom(() -> Long.MAX_VALUE, 0, Clock.SYSTEM);

    private static final long LARGEST_RESERVE_BYTES = 512L << 20;
    private static final long CHECK_INTERVAL_MILLIS = 100;

    private final LongSupplier usableBytes;
    private final long reserveBytes;
    private final Clock clock;
    private final long capBytes;
    private final LongSupplier heldBytes;
    private volatile long nextCheck = Long.MIN_VALUE;
    private volatile long freeOnVolume = Long.MAX_VALUE;

    public DiskRoom(LongSupplier usableBytes, long reserveBytes, Clock clock) {
        this(usableBytes, reserveBytes, clock, Long.MAX_VALUE, () -> 0);
    }

    private DiskRoom(LongSupplier usableBytes, long reserveBytes, Clock clock, long capBytes, LongSupplier heldBytes) {
        this.usableBytes = usableBytes;
        this.reserveBytes = reserveBytes;
        this.clock = clock;
        this.capBytes = capBytes;
        this.heldBytes = heldBytes;
    }

    public static DiskRoom of(Path folder, Clock clock) {
        File volume = folder.toFile();
        return new DiskRoom(volume::getUsableSpace, reserveOf(volume), clock);
    }

    static long reserveOf(File volume) {
        return Math.min(LARGEST_RESERVE_BYTES, volume.getTotalSpace() / 4);
    }

    /** @param held gives how much of the cap is in use */
    public DiskRoom cappedAt(long bytes, LongSupplier held) {
        return new DiskRoom(usableBytes, reserveBytes, clock, bytes, held);
    }

    /**
     * @return how many bytes are free
     * @throws ApiException that clients retry, if none are
     */
    public long requireRoom() {
        long onVolume = freeOnVolume();
        if (onVolume < 0) {
            throw ErrorCode.SERVICE_UNAVAILABLE.with("The server's disk has less than " + (reserveBytes >> 20)
                    + " MiB free, so it takes no new messages. Consume or purge some, or free space on the disk.");
        }
        long underCap = capBytes - heldBytes.getAsLong();
        if (underCap < 0) {
            throw ErrorCode.SERVICE_UNAVAILABLE.with("Messages fill the server's limit of " + (capBytes >> 20)
                    + " MiB, so it takes no new ones. Consume or purge some, or raise limits.disk-megabytes.");
        }
        return Math.min(onVolume, underCap);
    }

    /** As {@link #requireRoom}, but gives 0 if there is none. */
    public long freeBytes() {
        return Math.max(0, Math.min(freeOnVolume(), capBytes - heldBytes.getAsLong()));
    }

    private long freeOnVolume() {
        long now = clock.monotonicMillis();
        if (now >= nextCheck) {
            nextCheck = now + CHECK_INTERVAL_MILLIS;
            freeOnVolume = usableBytes.getAsLong() - reserveBytes;
        }
        return freeOnVolume;
    }
}
