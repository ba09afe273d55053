package io.belfry.monitoring.logs;

import io.belfry.broker.shard.RemoteStep;
import io.belfry.broker.shard.ShardState;
import io.belfry.broker.shard.Shards;
import io.belfry.broker.topic.StatusLog;
import io.belfry.common.crypto.Sealer;
import io.belfry.model.ApiException;
import io.belfry.model.Arn;
import io.belfry.model.Clock;
import io.belfry.storage.DiskRoom;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Renders and seals delivery status records on a thread of its own, and stores them in batches. */
public final class StatusLogWriter implements StatusLog, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(StatusLogWriter.class);
    private static final long MAX_WAITING_BYTES =
            Math.min(32L << 20, Runtime.getRuntime().maxMemory() / 16);
    /** How long a record waits for others to share its chunk and its commit. */
    private static final long LINGER_MILLIS = 200;
    /** Keeps a batch small, so that it delays the shard's other work only briefly. */
    private static final int MAX_BATCH_ENTRIES = 2000;

    private static final long HOUSEKEEPING_SECONDS = 60;

    private final Shards shards;
    private final Sealer sealer;
    private final Clock clock;
    private final DiskRoom disk;
    private final WaitingEntries waiting = new WaitingEntries(MAX_WAITING_BYTES);
    private final LongAdder dropped;
    private final ScheduledThreadPoolExecutor thread = new ScheduledThreadPoolExecutor(
            1, task -> new Thread(task, "belfry-status-log"), new ThreadPoolExecutor.DiscardPolicy());
    private long reportedDrops;

    private record Target(Arn topic, boolean delivered) {}

    private record Packed(Target target, List<Chunk> chunks) {}

    /** Stores a batch on shard 0, and returns whether there is more to trim. */
    private record Append(List<Packed> batch) implements RemoteStep<Boolean> {
        @Override
        public Boolean run(ShardState state) {
            for (Packed each : batch) {
                LogBudget budget = new LogBudget(state.context(), each.target.delivered, LogBudget.MAX_BYTES);
                Arn group = LogGroup.arnFor(each.target.topic, each.target.delivered);
                each.chunks.forEach(chunk -> budget.add(group, chunk));
            }
            return trimSlice(state);
        }
    }

    public StatusLogWriter(Shards shards, Sealer sealer, Clock clock, DiskRoom disk) {
        this.shards = shards;
        this.sealer = sealer;
        this.clock = clock;
        this.disk = disk;
        this.dropped = shards.catalog().localMeters().guards().statusLogsDropped();
    }

    /** Starts to drop old records, which needs running shards. */
    public void start() {
        var unused = thread.scheduleWithFixedDelay(this::flushAndTrim, 0, HOUSEKEEPING_SECONDS, TimeUnit.SECONDS);
    }

    @Override
    public void record(Entry entry) {
        if (!StatusRecords.isWanted(entry)) {
            return;
        }
        switch (waiting.add(entry)) {
            case REFUSED -> dropped.increment();
            case FIRST -> flushIn(LINGER_MILLIS);
            case URGENT -> flushIn(0);
            case ADDED -> {}
        }
    }

    /** Stores the outcomes that the shards have been given so far. The shards must still be running. */
    @Override
    public void close() {
        thread.shutdown();
        shards.settle().await();
        flushAndTrim();
    }

    private void flushIn(long millis) {
        var unused = thread.schedule(this::flush, millis, TimeUnit.MILLISECONDS);
    }

    private synchronized void flushAndTrim() {
        flush();
        long drops = dropped.sum();
        if (drops > reportedDrops) {
            LOG.warn(
                    "{} delivery status records were dropped: they came too fast, or the store had no room. A lower SuccessFeedbackSampleRate makes fewer.",
                    drops - reportedDrops);
            reportedDrops = drops;
        }
        trim();
    }

    /** Stores the waiting records now. */
    public synchronized void flush() {
        List<Entry> entries = waiting.takeAll();
        entries.sort(Comparator.comparingLong(Entry::atMillis));
        for (int from = 0; from < entries.size(); from += MAX_BATCH_ENTRIES) {
            List<Entry> batch = entries.subList(from, Math.min(entries.size(), from + MAX_BATCH_ENTRIES));
            try {
                disk.requireRoom();
                store(pack(batch));
            } catch (ApiException noStore) {
                dropped.add(batch.size());
            } catch (RuntimeException e) {
                dropped.add(batch.size());
                LOG.error("Delivery status records could not be written", e);
            }
        }
    }

    private Append pack(List<Entry> batch) {
        Map<Target, List<Chunk.Line>> lines = new HashMap<>();
        for (Entry entry : batch) {
            lines.computeIfAbsent(new Target(entry.topic().arn(), entry.delivered()), absent -> new ArrayList<>())
                    .add(StatusRecords.render(entry));
        }
        return new Append(lines.entrySet().stream()
                .map(own -> new Packed(own.getKey(), Chunk.pack(own.getValue(), clock.wallMillis(), sealer)))
                .toList());
    }

    private void store(Append batch) {
        boolean overBudget = shards.send(0, batch).await();
        if (overBudget) {
            trim();
        }
    }

    /** If shard 0 is reloading or is on another node, this does nothing, and a later round catches up. */
    private void trim() {
        boolean more;
        do {
            more = shards.askFirst(StatusLogWriter::trimSlice).otherwise(false).await();
        } while (more);
    }

    private static boolean trimSlice(ShardState state) {
        boolean moreSuccesses = new LogBudget(state.context(), true, LogBudget.MAX_BYTES).trim();
        return new LogBudget(state.context(), false, LogBudget.MAX_BYTES).trim() || moreSuccesses;
    }
}
