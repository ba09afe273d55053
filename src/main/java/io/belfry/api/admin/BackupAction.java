package io.belfry.api.admin;

import static java.util.Objects.requireNonNullElse;

import io.belfry.broker.backup.RecordPage;
import io.belfry.delivery.Envelopes;
import io.belfry.model.Caller;
import io.belfry.model.ErrorCode;
import io.belfry.policy.access.Identity;
import io.belfry.storage.Format;
import io.vertx.core.Future;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** A backup is started, read page by page, and ended. The server writes no file for it. */
public record BackupAction<Q, A>(Operation<Q, A> operation, BiFunction<Q, AdminCall, Future<A>> work)
        implements AdminAction<Q, A> {
    public static final BackupAction<Start, Started> START =
            new BackupAction<>(new Operation<>("StartBackup", Start.class, Started.class), BackupAction::start);
    public static final BackupAction<PageRequest, RecordPage> READ = new BackupAction<>(
            new Operation<>("GetBackupPage", PageRequest.class, RecordPage.class),
            (page, call) ->
                    call.backups().read(required(page.id), page.shard, requireNonNullElse(page.after, new byte[0])));
    public static final BackupAction<End, Ended> END =
            new BackupAction<>(new Operation<>("EndBackup", End.class, Ended.class), BackupAction::end);

    /** @param withMasterKey required where the master key is in the data folder */
    public record Start(@Nullable Boolean withMasterKey) {}

    /** @param masterKey present exactly if it was asked for */
    public record Started(
            String id,
            int formatVersion,
            String taken,
            int shards,
            boolean masterKeyIsInFile,
            @Nullable String masterKey) {}

    /** @param after the last store key of the previous page */
    @SuppressWarnings("ArrayRecordComponent")
    public record PageRequest(@Nullable String id, int shard, byte @Nullable [] after) {}

    public record End(@Nullable String id) {}

    public record Ended(boolean wasOpen) {}

    @Override
    public Future<A> handle(Q request, AdminCall call) {
        call.permit().settle();
        // No policy can grant it: with the master key, a backup shows every account's messages and secrets.
        if (!call.permit().who().identity().equals(new Identity.Root(Caller.DEFAULT_ACCOUNT))) {
            throw ErrorCode.ACCESS_DENIED.with("A backup holds the whole server, so only the root of the account "
                    + Caller.DEFAULT_ACCOUNT + " takes one.");
        }
        return work.apply(request, call);
    }

    private static Future<Started> start(Start request, AdminCall call) {
        call.backups().requirePossible();
        String taken = Envelopes.timestamp(call.backend().clock().wallMillis());
        String inFile = call.backups().masterKeyInFile();
        String given = chosenKey(request, inFile, call);
        return call.backups().start().map(id -> {
            call.permit().note("backup " + id + (given == null ? ", without" : ", with") + " the master key");
            return new Started(id, Format.VERSION, taken, call.catalog().shardCount(), inFile != null, given);
        });
    }

    /** Either default would be a trap: one leaks the key, and the other loses it. So does ignoring the choice. */
    private static @Nullable String chosenKey(Start request, @Nullable String inFile, AdminCall call) {
        if (request.withMasterKey == null && inFile != null) {
            throw AdminCall.invalid(
                    "This server's master key is the file master.key in its data folder, and no backup can be restored without it. Choose --without-master-key, and keep a copy of that file elsewhere; or --with-master-key, and whoever reads the backup can read every message. In the API, set withMasterKey.");
        }
        if (!Boolean.TRUE.equals(request.withMasterKey)) {
            return null;
        }
        if (inFile == null) {
            throw AdminCall.invalid(
                    "This server's master key is in BELFRY_MASTER_KEY, which no backup holds. Leave out --with-master-key, and keep that value safe.");
        }
        // The key would still protect the folder when that is later served without --dev.
        if (call.permit().who().key() == null) {
            throw AdminCall.invalid(
                    "Under --dev anyone is root, so the server keeps its master key. Use --without-master-key, and copy master.key from the data folder.");
        }
        return inFile;
    }

    private static Future<Ended> end(End request, AdminCall call) {
        return call.backups().end(required(request.id)).map(wasOpen -> {
            if (wasOpen) {
                call.permit().note("backup " + request.id);
            }
            return new Ended(wasOpen);
        });
    }

    private static String required(@Nullable String id) {
        if (id == null) {
            throw AdminCall.invalid("The backup's id is missing.");
        }
        return id;
    }
}
