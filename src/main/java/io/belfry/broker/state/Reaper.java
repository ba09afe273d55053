package io.belfry.broker.state;

import io.belfry.storage.Kind;
import io.belfry.storage.RecordReader;
import io.belfry.storage.Row;
import io.belfry.storage.StoreKeys;
import io.belfry.storage.Transaction;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;

/** Deletes ranges of records that nothing reads any more, a slice each turn, and releases the bodies they held. */
public final class Reaper {
    private final Transaction transaction;
    private final Bodies bodies;
    private final Timers.Timer timer;
    private final Deque<Job> jobs = new ArrayDeque<>();

    private record Job(byte[] key, byte[] from, byte[] to) {}

    Reaper(Transaction transaction, Bodies bodies, Timers timers) {
        this.transaction = transaction;
        this.bodies = bodies;
        this.timer = timers.create(this::work);
        transaction.forEach(Kind.GARBAGE.prefix(), row -> {
            byte[] from = Arrays.copyOfRange(row.key(), 1, row.key().length);
            start(new Job(row.key(), from, row.value()));
        });
    }

    public void discard(byte[] prefix) {
        Job job = new Job(StoreKeys.concat(Kind.GARBAGE.prefix(), prefix), prefix, StoreKeys.endOf(prefix));
        transaction.put(job.key, job.to);
        start(job);
    }

    private void start(Job job) {
        jobs.add(job);
        timer.noLaterThan(0);
    }

    boolean isDone() {
        return jobs.isEmpty();
    }

    void work() {
        int room = ShardContext.SLICE;
        while (room > 0 && !jobs.isEmpty()) {
            Job job = jobs.remove();
            List<Row> rows = transaction.scan(job.from, job.to, room);
            for (Row row : rows) {
                transaction.delete(row.key());
                if (Kind.of(row.key()).holdsBody()) {
                    bodies.release(new RecordReader(row.value()).number(), StoreKeys.generationOf(row.key()));
                }
            }
            if (rows.size() == room) {
                jobs.addFirst(
                        new Job(job.key, StoreKeys.after(rows.get(room - 1).key()), job.to));
            } else {
                transaction.delete(job.key);
            }
            room -= rows.size() + 1;
        }
        if (!jobs.isEmpty()) {
            timer.noLaterThan(0);
        }
    }
}
