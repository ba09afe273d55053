package io.belfry.storage;

import io.belfry.model.SetupException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;

/**
 * The file with a data folder's format version and number of shards. It is written last, so a folder without it was
 * never in use.
 */
public final class FormatFile {
    static final String NAME = "format";

    private FormatFile() {}

    record Contents(int version, int shards) {}

    /** @param what names the thing that has this version, as the start of a sentence */
    public static void requireVersion(String what, int version) {
        if (version < Format.FIRST || version > Format.VERSION) {
            throw new SetupException(what + " has format version " + version + ", and this Belfry reads versions "
                    + Format.FIRST + " to " + Format.VERSION + ". Use the release that wrote it, or a newer one.");
        }
    }

    static void write(Path folder, int version, int shardCount) {
        PrivateFiles.write(folder.resolve(NAME), "version=" + version + "\nshards=" + shardCount + "\n");
    }

    static Contents read(Path folder) {
        Path file = folder.resolve(NAME);
        Properties format = PrivateFiles.readProperties(file);
        int version = number(file, format, "version");
        requireVersion("The data folder " + folder, version);
        int shards = number(file, format, "shards");
        // Going on with too few would hide the other stores' messages.
        if (Files.exists(DataFolder.storeIn(folder, shards))) {
            throw damaged(file, "it counts " + shards + " shards, and there is a store shard-" + shards);
        }
        return new Contents(version, shards);
    }

    private static int number(Path file, Properties format, String name) {
        String text = format.getProperty(name, "").strip();
        if (!text.matches("[0-9]{1,9}")) {
            throw damaged(file, "it has no number for '" + name + "'");
        }
        return Integer.parseInt(text);
    }

    private static SetupException damaged(Path file, String sign) {
        return new SetupException("The file " + file + " is damaged: " + sign + ". Mend it, or restore a backup.");
    }
}
