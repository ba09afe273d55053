package io.belfry.storage;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;

final class Crashes {
    private Crashes() {}

    /** A copy of an open store. It is taken again if RocksDB's background work changed the files meanwhile, as no crash could. */
    static Path copyOf(Path folder) throws IOException {
        while (true) {
            Path copy = Files.createTempDirectory(folder.getParent(), "crashed-");
            Map<String, Long> before = sizes(folder);
            try {
                for (String name : before.keySet()) {
                    Files.copy(folder.resolve(name), copy.resolve(name));
                }
            } catch (NoSuchFileException compacted) {
                continue;
            }
            if (sizes(folder).equals(before)) {
                return copy;
            }
        }
    }

    static Map<String, Long> sizes(Path folder) {
        return Arrays.stream(folder.toFile().listFiles()).collect(Collectors.toMap(File::getName, File::length));
    }
}
