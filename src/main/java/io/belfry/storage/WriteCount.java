package io.belfry.storage;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteBatch;

/**
 * Counts the writes to one of RocksDB's column families, to detect lost ones.
 *
 * <p>RocksDB treats a truncated log or manifest as the result of a crash, and carries on with a gap in its data. So
 * every write adds one to a stored sum, which a gap leaves too low. A second sum counts the writes since the last
 * checkpoint. Those are not checked, because a power cut may lose them and the journal has them.
 */
final class WriteCount {
    /** RocksDB's operator that adds eight bytes, lowest first. */
    static final String OPERATOR = "uint64add";

    private static final byte[] ALL = Kind.CHECKPOINT.key("all");
    private static final byte[] UNVOUCHED = Kind.CHECKPOINT.key("new");
    private static final byte[] ONE = encode(1);

    private final ColumnFamilyHandle family;
    private final byte[] vouchedKey;
    private long all;

    WriteCount(ColumnFamilyHandle family, String name) {
        this.family = family;
        this.vouchedKey = Kind.CHECKPOINT.key("vouched/" + name);
    }

    /** Returns how many of the writes before the last checkpoint are missing. */
    long load(RocksDB db) throws RocksDBException {
        all = decode(db.get(family, ALL));
        return Math.max(0, decode(db.get(vouchedKey)) - (all - decode(db.get(family, UNVOUCHED))));
    }

    void count(WriteBatch batch) throws RocksDBException {
        batch.merge(family, ALL, ONE);
        batch.merge(family, UNVOUCHED, ONE);
        all++;
    }

    /**
     * The total goes in the default column family, with the checkpoint's mark, so that neither is lost without the
     * other.
     */
    void vouch(WriteBatch batch) throws RocksDBException {
        batch.put(family, UNVOUCHED, encode(0));
        batch.put(vouchedKey, encode(all));
    }

    private static byte[] encode(long number) {
        return ByteBuffer.allocate(Long.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(number)
                .array();
    }

    private static long decode(byte @Nullable [] stored) {
        return stored == null
                ? 0
                : ByteBuffer.wrap(stored).order(ByteOrder.LITTLE_ENDIAN).getLong();
    }
}
