package io.belfry.server;

import static java.util.Objects.requireNonNull;

import io.belfry.broker.backup.BackupFolder;
import io.belfry.broker.backup.Manifest;
import io.belfry.common.crypto.Sealer;
import io.belfry.common.model.SetupException;
import io.belfry.storage.DataFolder;
import io.belfry.storage.PrivateFiles;
import io.belfry.storage.StoreException;
import java.nio.file.Path;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes a data folder from a backup. No server is needed. */
public final class Restore {
    private Restore() {}

    /** Gives whether there is a master key for the backup, in the environment or in its folder. A wrong one is refused. */
    public static boolean checkKey(BackupFolder backup, Function<String, @Nullable String> environment) {
        Sealer master = MasterKey.find(backup.path(), environment);
        if (master != null) {
            Secrets.keyringIn(backup.secrets(), master, backup.path());
        }
        return master != null;
    }

    /** If it fails, the data folder is left empty. */
    public static Manifest run(Path from, Path data, Function<String, @Nullable String> environment) {
        DataFolder.requireEmpty(data);
        BackupFolder backup = BackupFolder.verify(from);
        if (!checkKey(backup, environment)) {
            throw new SetupException("The backup " + from + " needs its master key. Set " + MasterKey.VARIABLE
                    + ", or put the server's file " + MasterKey.FILE + " in the backup's folder.");
        }
        try {
            DataFolder.fill(
                    data, backup.manifest().shards().size(), backup.manifest().version(), folder -> {
                        for (int shard = 0; shard < folder.shardCount(); shard++) {
                            int index = shard;
                            backup.restore(shard, () -> folder.openStore(index));
                        }
                        Secrets.writeRootKey(
                                backup.secrets(), requireNonNull(MasterKey.find(from, environment)), folder.path());
                        String key = MasterKey.textInFile(from, environment);
                        if (key != null) {
                            PrivateFiles.write(folder.path().resolve(MasterKey.FILE), key + "\n");
                        }
                    });
        } catch (StoreException e) {
            throw DataFolder.unusable(e);
        }
        return backup.manifest();
    }
}
