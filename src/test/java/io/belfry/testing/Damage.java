package io.belfry.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** What can happen to a file. */
public enum Damage {
    FLIPPED,
    CUT,
    ZEROED,
    MISSING;

    /** @param place within the file */
    public void apply(Path file, int place) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        switch (this) {
            case FLIPPED -> {
                bytes[place] ^= (byte) (1 << (place % Byte.SIZE));
                Files.write(file, bytes);
            }
            case CUT -> Files.write(file, Arrays.copyOf(bytes, place));
            case ZEROED -> {
                Arrays.fill(bytes, place, Math.min(bytes.length, place + 512), (byte) 0);
                Files.write(file, bytes);
            }
            case MISSING -> Files.delete(file);
        }
    }
}
