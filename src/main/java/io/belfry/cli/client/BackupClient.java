package io.belfry.cli.client;

import io.belfry.api.admin.BackupAction;
import io.belfry.broker.backup.BackupWriter;
import io.belfry.common.net.HttpTarget;
import io.belfry.common.net.IpLiterals;
import io.belfry.model.SetupException;
import io.belfry.server.MasterKey;
import io.belfry.storage.FormatFile;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Copies a backup from a server to a folder on this machine. */
public final class BackupClient {
    private static final int TRIES = 4;
    private static final long PAUSE_MILLIS = 1000;

    private BackupClient() {}

    /**
     * @param withMasterKey null if the user has not chosen, which a server with its key in a file refuses
     * @return whether the server's master key is in a file, and not in its environment
     */
    public static boolean take(Session server, Path folder, @Nullable Boolean withMasterKey) {
        if (Boolean.TRUE.equals(withMasterKey) && !isConfidential(HttpTarget.parse(server.endpoint()))) {
            throw new SetupException(
                    "The master key would cross the network unencrypted. Use https, run this on the server's machine, or use --without-master-key and keep a copy of "
                            + MasterKey.FILE + " yourself.");
        }
        try (BackupWriter writer = new BackupWriter(folder)) {
            BackupAction.Started backup =
                    withRetries(server, BackupAction.START, new BackupAction.Start(withMasterKey));
            try {
                FormatFile.requireVersion("The server's data", backup.formatVersion());
                for (int shard = 0; shard < backup.shards(); shard++) {
                    int index = shard;
                    writer.addShard(after -> withRetries(
                            server, BackupAction.READ, new BackupAction.PageRequest(backup.id(), index, after)));
                }
                if (backup.masterKey() != null) {
                    writer.addFile(MasterKey.FILE, backup.masterKey() + "\n");
                }
                writer.finish(backup.formatVersion(), backup.taken());
                return backup.masterKeyIsInFile();
            } finally {
                end(server, backup.id());
            }
        }
    }

    public static boolean isConfidential(HttpTarget endpoint) {
        return endpoint.scheme().equals("https") || IpLiterals.isLoopback(endpoint.host());
    }

    /** Retries transient failures, so that a busy server or a dropped connection does not abort a long backup. */
    private static <Q, A> A withRetries(Session server, BackupAction<Q, A> action, Q request) {
        for (int tried = 1; ; tried++) {
            try {
                return server.admin(action.operation(), request);
            } catch (SetupException e) {
                boolean isTransient = e.getCause() instanceof AwsClient.RefusedException refused
                        ? refused.isTransient()
                        : action.equals(BackupAction.READ);
                if (!isTransient || tried == TRIES) {
                    throw e;
                }
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(PAUSE_MILLIS));
            }
        }
    }

    private static void end(Session server, String id) {
        try {
            server.admin(BackupAction.END.operation(), new BackupAction.End(id));
        } catch (SetupException unreachable) {
            // The server releases the backup by itself. This failure must not hide a finished backup or an earlier
            // failure.
        }
    }
}
