package io.belfry.broker.shard;

import io.belfry.broker.state.RecentAnswerKeys;
import io.belfry.common.crypto.Sealer;
import io.belfry.storage.Change;
import io.belfry.storage.Kind;
import io.belfry.storage.Row;
import io.belfry.storage.ShardFormat;
import io.belfry.storage.Store;
import io.belfry.storage.StoreKeys;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings a shard's store from format 1 to format 2, before the shard loads. It hides the deduplication ids and failure
 * reasons, and then erases their old values from the files. Each commit records how far it has come, so after a crash it
 * goes on from there.
 */
public final class ShardUpgrade {
    private static final Logger LOG = LoggerFactory.getLogger(ShardUpgrade.class);

    /** A body can have a megabyte. */
    private static final int BODIES_PER_PAGE = 16;

    private static final int RECORDS_PER_PAGE = 1000;
    private static final int CHANGED_BYTES_PER_COMMIT = 2 << 20;

    /** Progress is recorded this often where nothing changes. */
    private static final int READ_BYTES_PER_COMMIT = 256 << 20;

    private final Store store;
    private final Sealer sealer;
    private final RecentAnswerKeys answerKeys;
    private final List<Change> changes = new ArrayList<>();
    private long changedBytes;
    private long readBytes;
    private long rewritten;

    private ShardUpgrade(Store store, Sealer sealer) {
        this.store = store;
        this.sealer = sealer;
        this.answerKeys = new RecentAnswerKeys(sealer);
    }

    public static boolean isDue(Store store) {
        return ShardFormat.of(store).version() < ShardFormat.LATEST;
    }

    /** @param mayHaveLockedBodies false if the server never had a KMS key, which spares reading every body */
    public static void runIfDue(int shard, Store store, Sealer sealer, boolean mayHaveLockedBodies) {
        if (!isDue(store)) {
            return;
        }
        LOG.info("Upgrading shard {} to format version {}", shard, ShardFormat.LATEST);
        List<Kind> kinds = Stream.concat(FirstFormatRecord.KINDS.stream(), Stream.of(Kind.RECENT))
                .filter(kind -> kind != Kind.BODY || mayHaveLockedBodies)
                .sorted(Comparator.comparing(Kind::prefix, StoreKeys.ORDER))
                .toList();
        byte[] resumeAt = ShardFormat.of(store).resumeAt();
        ShardUpgrade upgrade = new ShardUpgrade(store, sealer);
        kinds.forEach(kind -> upgrade.rewrite(kind, resumeAt));
        store.eraseFormerValues(kinds);
        store.commit(List.of(ShardFormat.UPGRADED.asChange()));
        LOG.info("Upgraded shard {}, and rewrote {} of its records", shard, upgrade.rewritten);
    }

    private void rewrite(Kind kind, byte[] resumeAt) {
        byte[] end = StoreKeys.endOf(kind.prefix());
        if (StoreKeys.ORDER.compare(resumeAt, end) >= 0) {
            return;
        }
        byte[] next = StoreKeys.ORDER.compare(resumeAt, kind.prefix()) > 0 ? resumeAt : kind.prefix();
        int pageRows = kind == Kind.BODY ? BODIES_PER_PAGE : RECORDS_PER_PAGE;
        for (List<Row> page = store.scan(next, end, pageRows);
                !page.isEmpty();
                page = store.scan(next, end, pageRows)) {
            page.forEach(kind == Kind.RECENT ? this::renameRecentAnswer : this::sealTexts);
            next = StoreKeys.after(page.get(page.size() - 1).key());
            readBytes += page.stream().mapToLong(ShardUpgrade::sizeOf).sum();
            if (changedBytes >= CHANGED_BYTES_PER_COMMIT || readBytes >= READ_BYTES_PER_COMMIT) {
                commit(next);
            }
        }
        commit(end);
    }

    private void sealTexts(Row row) {
        byte[] value = FirstFormatRecord.sealed(row, sealer);
        if (value != null) {
            put(new Row(row.key(), value));
        }
    }

    private void renameRecentAnswer(Row row) {
        byte[] key = answerKeys.replacing(row.key());
        if (key != null) {
            changes.add(new Change(row.key(), null));
            put(new Row(key, row.value()));
        }
    }

    private void put(Row row) {
        changes.add(new Change(row.key(), row.value()));
        changedBytes += sizeOf(row);
        rewritten++;
    }

    private void commit(byte[] resumeAt) {
        changes.add(ShardFormat.underWay(resumeAt).asChange());
        store.commit(List.copyOf(changes));
        changes.clear();
        changedBytes = 0;
        readBytes = 0;
    }

    private static int sizeOf(Row row) {
        return row.key().length + row.value().length;
    }
}
