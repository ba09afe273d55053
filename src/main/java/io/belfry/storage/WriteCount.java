package io.belfry.storage;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteBatch;

/**
 * How many writes one of RocksDB's column families has had. RocksDB takes a log or a manifest that was cut short for the trace of
 * a crash, and goes on with a gap in the middle of its data. Every write therefore adds one to a stored sum, which a gap leaves
 * too low. A second sum leaves out the writes since the last checkpoint: a power cut may lose those, and the journal has them.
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

    /** Gives how many writes are missing that a checkpoint has vouched for. */
    long load(RocksDB db) throws RocksDBException {
        all = decode(db.get(family, ALL));
        return Math.max(0, decode(db.get(vouchedKey)) - (all - decode(db.get(family, UNVOUCHED))));
    }

    void count(WriteBatch batch) throws RocksDBException {
        batch.merge(family, ALL, ONE);
        batch.merge(family, UNVOUCHED, ONE);
        all++;
    }

    /** The total goes in the default family, with the checkpoint's mark, so that the two are only ever lost together. */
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
