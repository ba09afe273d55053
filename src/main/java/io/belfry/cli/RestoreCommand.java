package io.belfry.cli;

import io.belfry.broker.backup.BackupFolder;
import io.belfry.broker.backup.Manifest;
import io.belfry.server.Restore;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
        name = "restore",
        description = {
            "Makes a new data folder from a backup. It needs no server.",
            "The master key is BELFRY_MASTER_KEY, or else the file master.key in the backup."
        },
        footer = {"  belfry restore /backups/monday --data /var/lib/belfry", "  belfry restore /backups/monday --check"
        })
final class RestoreCommand implements Runnable {
    @Parameters(paramLabel = "DIR", description = "The folder that 'belfry backup' wrote.")
    @SuppressWarnings("NullAway.Init")
    Path folder;

    @Option(
            names = "--data",
            paramLabel = "DIR",
            description = "The data folder to make: new or empty. Default: ${DEFAULT-VALUE}.")
    Path data = Path.of("./belfry-data");

    @Option(names = "--check", description = "Only verify the backup and its master key, and write nothing.")
    boolean check;

    @ParentCommand
    @SuppressWarnings("NullAway.Init")
    Main main;

    @Override
    public void run() {
        if (check) {
            BackupFolder backup = BackupFolder.verify(folder);
            boolean hasMasterKey = Restore.checkKey(backup, main.environment);
            Terminal.line("The backup is whole: " + BackupCommand.describe(backup.manifest()) + ".");
            Terminal.line(
                    hasMasterKey
                            ? "The master key opens it."
                            : "It holds no master key, and none was given. A restore needs it.");
            return;
        }
        Manifest manifest = Restore.run(folder, data, main.environment);
        int shards = manifest.shards().size();
        Terminal.line("Restored and verified " + BackupCommand.describe(manifest) + ".");
        Terminal.line("Start it with 'belfry serve --data " + data + "'"
                + (shards == 1 ? "" : ", and 'shards: " + shards + "' in its config file") + ".");
    }
}
