package io.belfry.storage;

import java.util.Properties;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.CompressionType;
import org.rocksdb.DBOptions;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.LRUCache;
import org.rocksdb.WALRecoveryMode;

/** RocksDB's options for a broker: rising keys, most of them deleted soon after they are written. */
final class RocksTuning implements AutoCloseable {
    private static final long MIB = 1 << 20;

    private final LRUCache cache;
    private final BloomFilter bloom = new BloomFilter(10);
    private final DBOptions database;
    private final ColumnFamilyOptions records;
    private final ColumnFamilyOptions bodies;

    RocksTuning(boolean create, int shares, boolean stopsAtDamage) {
        cache = new LRUCache(16 * MIB / shares, 2);
        database = new DBOptions()
                .setCreateIfMissing(create)
                .setCreateMissingColumnFamilies(create)
                .setWalRecoveryMode(
                        stopsAtDamage
                                ? WALRecoveryMode.PointInTimeRecovery
                                : WALRecoveryMode.TolerateCorruptedTailRecords)
                .setMaxTotalWalSize(128 * MIB / shares)
                // Insert hints need a single writer, which a shard is.
                .setAllowConcurrentMemtableWrite(false)
                .setInfoLogLevel(InfoLogLevel.WARN_LEVEL)
                .setKeepLogFileNum(2)
                .setStatsDumpPeriodSec(0);
        records = family(1 + Long.BYTES, 12 * MIB / shares)
                .setCompressionType(CompressionType.LZ4_COMPRESSION)
                .setMemtableWholeKeyFiltering(true)
                .setMemtablePrefixBloomSizeRatio(0.03)
                .setTableFormatConfig(table().setFilterPolicy(bloom));
        bodies = family(1, 16 * MIB / shares)
                .setCompressionType(CompressionType.NO_COMPRESSION)
                .setTableFormatConfig(table().setBlockSize(32 * 1024));
    }

    /** Keys with the same first bytes arrive in order, so the memtable can insert each next to the last. */
    private static ColumnFamilyOptions family(int hintPrefixBytes, long writeBufferBytes) {
        Properties hints = new Properties();
        hints.setProperty("memtable_insert_with_hint_prefix_extractor", "rocksdb.CappedPrefix." + hintPrefixBytes);
        return ColumnFamilyOptions.getColumnFamilyOptionsFromProps(hints)
                .setWriteBufferSize(writeBufferBytes)
                // A compaction needs room for its output before it frees its input, so both are kept small.
                .setTargetFileSizeBase(16 * MIB)
                .setMaxBytesForLevelBase(64 * MIB)
                .setMaxCompactionBytes(64 * MIB)
                .setMergeOperatorName(WriteCount.OPERATOR);
    }

    private BlockBasedTableConfig table() {
        return new BlockBasedTableConfig().setBlockCache(cache);
    }

    DBOptions database() {
        return database;
    }

    ColumnFamilyOptions records() {
        return records;
    }

    ColumnFamilyOptions bodies() {
        return bodies;
    }

    @Override
    public void close() {
        records.close();
        bodies.close();
        database.close();
        bloom.close();
        cache.close();
    }
}
