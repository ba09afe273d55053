package io.belfry.storage;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.rocksdb.NativeLibraryLoader;
import org.rocksdb.RocksDB;
import org.rocksdb.util.Environment;

/** Loads RocksDB's native code. Left to itself, RocksDB would leave a copy in the temporary folder after every kill. */
public final class RocksLibrary {
    private static boolean loaded;

    private RocksLibrary() {}

    /** Puts this machine's library where {@code java.library.path} can name it. */
    public static void unpackTo(Path folder) throws IOException {
        String name = Environment.getJniLibraryFileName("rocksdb");
        try (InputStream packed = RocksDB.class.getResourceAsStream("/" + name)) {
            Files.copy(requireNonNull(packed, name), folder.resolve(name));
        }
    }

    static synchronized void load() {
        if (loaded) {
            return;
        }
        try {
            Path folder = Files.createTempDirectory("belfry-");
            NativeLibraryLoader.getInstance().loadLibrary(folder.toString());
            RocksDB.loadLibrary();
            try (Stream<Path> unpacked = Files.list(folder)) {
                for (Path file : unpacked.toList()) {
                    Files.delete(file);
                }
            }
            Files.delete(folder);
        } catch (IOException | UnsatisfiedLinkError e) {
            throw new StoreException(
                    "cannot load RocksDB from the temporary folder (java.io.tmpdir): " + e.getMessage(), e);
        }
        loaded = true;
    }
}
