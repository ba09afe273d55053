package io.belfry.cli;

import io.belfry.broker.backup.BackupFolder;
import io.belfry.broker.backup.Manifest;
import io.belfry.cli.client.BackupClient;
import io.belfry.cli.client.Session;
import io.belfry.server.Restore;
import java.nio.file.Path;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "backup",
        description = {
            "Copies all that a running server holds to a folder on this machine.",
            "It needs the root key. If the server's master key lies in its data folder, the backup holds it too, so guard the backup alike."
        },
        footer = {"  belfry backup /backups/monday", "  belfry backup /backups/monday --without-master-key"})
final class BackupCommand extends AdminCommand {
    @Parameters(paramLabel = "DIR", description = "A new or empty folder.")
    @SuppressWarnings("NullAway.Init")
    Path folder;

    @Option(
            names = "--without-master-key",
            description = "Leave master.key out. A restore then needs your own copy of it.")
    boolean withoutMasterKey;

    record Result(String folder, String taken, int shards, long records, long bytes, boolean holdsMasterKey) {}

    @Override
    int run(Session server) {
        boolean hasMasterKey = BackupClient.take(server, folder, !withoutMasterKey);
        BackupFolder backup = BackupFolder.verify(folder);
        Restore.checkKey(backup, name -> null);
        Manifest manifest = backup.manifest();
        options.print(
                new Result(
                        folder.toString(),
                        manifest.taken(),
                        manifest.shards().size(),
                        manifest.records(),
                        manifest.bytes(),
                        hasMasterKey),
                () -> {
                    Terminal.line("Backed up and verified " + describe(manifest) + ", in " + folder + ".");
                    Terminal.line(
                            hasMasterKey
                                    ? "It holds the master key, so whoever can read it can read every message."
                                    : "It does not hold the master key, and cannot be restored without it.");
                });
        return 0;
    }

    static String describe(Manifest manifest) {
        return String.format(
                Locale.ROOT,
                "%,d records (%,.1f MB) as of %s",
                manifest.records(),
                manifest.bytes() / 1e6,
                manifest.taken());
    }
}
