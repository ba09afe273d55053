package io.belfry.storage;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.SplittableRandom;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A filler file that is deleted when the volume is completely full. Deleting data takes writes too, so without it a
 * full store could not even be purged.
 */
final class SpareRoom {
    private static final Logger LOG = LoggerFactory.getLogger(SpareRoom.class);
    private static final String FILE = "spare";
    private static final int STEP_BYTES = 1 << 20;
    private static final long LARGEST_BYTES = 96L << 20;

    private final File file;
    private final File volume;
    private final long largestBytes;

    /** @param shares among how many stores the spare room is divided */
    SpareRoom(Path folder, int shares) {
        this.file = folder.resolve(FILE).toFile();
        this.volume = folder.toFile();
        this.largestBytes = Math.min(LARGEST_BYTES, volume.getTotalSpace() / 8) / shares;
    }

    void releaseIfNeeded() {
        if (volume.getUsableSpace() < largestBytes && file.delete()) {
            LOG.warn("The disk is full, so the store in {} has given up its spare room to go on deleting", volume);
        }
    }

    /** A small store needs little room to be compacted, so the file grows with the store. */
    void growFor(long storeBytes) throws IOException {
        long wanted = Math.min(largestBytes, storeBytes / 2);
        while (file.length() + STEP_BYTES <= wanted && volume.getUsableSpace() > DiskRoom.reserveOf(volume)) {
            // Random, because a file system that compresses would give zeros no room.
            byte[] filling = new byte[STEP_BYTES];
            new SplittableRandom(file.length()).nextBytes(filling);
            Files.write(file.toPath(), filling, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        }
    }
}
