package io.belfry.storage;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.CompactRangeOptions;
import org.rocksdb.FlushOptions;
import org.rocksdb.LiveFileMetaData;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.SizeApproximationFlag;
import org.rocksdb.Slice;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives the room of deleted data back to the volume, on a thread of its own. RocksDB compacts only when new data
 * arrives. Without this, a purged backlog would stay on a disk that is too full to take new data.
 */
final class Reclaimer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Reclaimer.class);
    private static final long INTERVAL_MILLIS = 2000;
    private static final long LEAST_COMPACTION_BYTES = 2 << 20;

    /** With plenty of room, a compaction must free 16 MiB, and at least as much as it copies. */
    private static final Threshold WHEN_PLENTIFUL = new Threshold(16 << 20, 2);

    private static final Threshold WHEN_SHORT = new Threshold(1 << 20, 16);

    private final RocksDB db;
    private final Map<ColumnFamilyHandle, DeadData> dead;
    private final BooleanSupplier hasSnapshots;
    private final File volume;
    private final SpareRoom spare;
    private final FlushOptions flush = new FlushOptions().setWaitForFlush(true).setAllowWriteStall(true);
    private final CompactRangeOptions compaction = new CompactRangeOptions().setExclusiveManualCompaction(false);
    private final CountDownLatch closing = new CountDownLatch(1);
    private final Thread thread = new Thread(this::run, "belfry-reclaimer");

    /** Spans that are at least 1/{@code onePartIn} dead are compacted once they have this many dead bytes together. */
    private record Threshold(long bytes, int onePartIn) {}

    Reclaimer(
            RocksDB db,
            Map<ColumnFamilyHandle, DeadData> dead,
            BooleanSupplier hasSnapshots,
            Path folder,
            SpareRoom spare) {
        this.db = db;
        this.dead = dead;
        this.hasSnapshots = hasSnapshots;
        this.volume = folder.toFile();
        this.spare = spare;
        thread.setDaemon(true);
        thread.start();
    }

    private void run() {
        try {
            findEarlierDeletions();
            boolean failing = false;
            while (!closing.await(INTERVAL_MILLIS, TimeUnit.MILLISECONDS)) {
                try {
                    reclaim();
                    failing = false;
                } catch (RocksDBException | IOException e) {
                    if (!failing && closing.getCount() > 0) {
                        LOG.warn("Could not give back the room of deleted data in {}: {}", volume, e.getMessage());
                    }
                    failing = true;
                }
            }
        } catch (InterruptedException | RocksDBException e) {
            LOG.warn("The room of deleted data in {} will come back only slowly: {}", volume, e.toString());
        }
    }

    /** Tombstones from before this start say how many records are dead but not how large, so the mean size is used. */
    private void findEarlierDeletions() throws RocksDBException {
        for (Map.Entry<ColumnFamilyHandle, DeadData> family : dead.entrySet()) {
            List<LiveFileMetaData> files = noteFiles(family.getKey(), family.getValue());
            long bytes = files.stream().mapToLong(LiveFileMetaData::size).sum();
            long values = files.stream()
                    .mapToLong(file -> file.numEntries() - file.numDeletions())
                    .sum();
            for (LiveFileMetaData file : files) {
                if (file.numDeletions() > 0) {
                    family.getValue()
                            .add(new DeadData.Span(
                                    file.smallestKey(),
                                    file.largestKey(),
                                    bytes / Math.max(1, values) * file.numDeletions()));
                }
            }
        }
    }

    private List<LiveFileMetaData> noteFiles(ColumnFamilyHandle family, DeadData deadData) throws RocksDBException {
        byte[] name = family.getName();
        List<LiveFileMetaData> files = db.getLiveFilesMetaData().stream()
                .filter(file -> Arrays.equals(file.columnFamilyName(), name))
                .toList();
        deadData.setFileStarts(files.stream().map(LiveFileMetaData::smallestKey).toList());
        return files;
    }

    private void reclaim() throws RocksDBException, IOException {
        spare.releaseIfNeeded();
        long storeBytes = db.getAggregatedLongProperty("rocksdb.live-sst-files-size");
        // With so little room, the largest queues and topics are close to being refused.
        boolean isShort = volume.getUsableSpace() - DiskRoom.reserveOf(volume) < storeBytes;
        // A backup's snapshot still needs what has been deleted since it began.
        if (!hasSnapshots.getAsBoolean()) {
            for (Map.Entry<ColumnFamilyHandle, DeadData> family : dead.entrySet()) {
                reclaim(family.getKey(), family.getValue(), isShort ? WHEN_SHORT : WHEN_PLENTIFUL);
            }
        }
        spare.growFor(storeBytes);
    }

    private void reclaim(ColumnFamilyHandle family, DeadData deadData, Threshold threshold) throws RocksDBException {
        noteFiles(family, deadData);
        Deque<DeadData.Span> runs = new ArrayDeque<>();
        for (DeadData.Span span : deadData.takeAll()) {
            if (!isWorthIt(family, span, threshold)) {
                deadData.add(span);
            } else if (!runs.isEmpty() && isWorthIt(family, runs.getLast().with(span), threshold)) {
                runs.add(runs.removeLast().with(span));
            } else {
                runs.add(span);
            }
        }
        try {
            if (runs.stream().mapToLong(DeadData.Span::bytes).sum() >= threshold.bytes) {
                // RocksDB deletes its log only once both column families have been flushed.
                db.flush(flush, List.copyOf(dead.keySet()));
                for (; !runs.isEmpty(); runs.remove()) {
                    db.compactRange(
                            family, runs.element().first(), runs.element().last(), compaction);
                }
            }
        } finally {
            runs.forEach(deadData::add);
        }
    }

    /** A compaction rewrites whole files, so a few deletions that lie close together do not pay for one. */
    private boolean isWorthIt(ColumnFamilyHandle family, DeadData.Span span, Threshold threshold) {
        return span.bytes() * threshold.onePartIn >= Math.max(sizeOf(family, span), LEAST_COMPACTION_BYTES);
    }

    private long sizeOf(ColumnFamilyHandle family, DeadData.Span span) {
        try (Slice from = new Slice(span.first());
                Slice to = new Slice(StoreKeys.after(span.last()))) {
            return db.getApproximateSizes(
                            family, List.of(new org.rocksdb.Range(from, to)), SizeApproximationFlag.INCLUDE_FILES)[0];
        }
    }

    /** Returns once the thread no longer uses RocksDB. */
    @Override
    public void close() {
        closing.countDown();
        compaction.setCanceled(true);
        boolean interrupted = false;
        while (thread.isAlive()) {
            try {
                thread.join();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        flush.close();
        compaction.close();
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
