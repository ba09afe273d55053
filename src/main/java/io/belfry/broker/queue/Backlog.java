package io.belfry.broker.queue;

import static java.util.Objects.requireNonNull;

import io.belfry.broker.state.PagedRange;
import io.belfry.broker.state.Positioned;
import io.belfry.broker.state.ShardContext;
import io.belfry.broker.state.Timers;
import io.belfry.storage.Body;
import io.belfry.storage.Kind;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import io.belfry.storage.Row;
import io.belfry.storage.StoreKeys;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The messages in one generation of a queue, and their leases. It stores and counts them, and {@link Queue} applies the rules. */
final class Backlog {
    private final ShardContext context;
    private final long generation;
    private final Groups groups;
    private final PagedRange<Delayed> delayed;
    /** Every message that has been handed out and not deleted, by number. */
    private final Map<Long, QueueEntry> received = new HashMap<>();

    private final NavigableSet<QueueEntry> leases = new TreeSet<>((a, b) ->
            a.visibleAt != b.visibleAt ? Long.compare(a.visibleAt, b.visibleAt) : QueueEntry.BY_NUMBER.compare(a, b));
    private Tally tally = new Tally(0, 0, 0);
    private long undelayedCount;
    private long delayedCount;
    private int groupsInFlight;

    record Delayed(long time, QueueEntry entry) implements Positioned {
        @Override
        public long number() {
            return entry.number();
        }

        @Override
        public byte[] encode() {
            return entry.encode();
        }
    }

    /** What is stored, so that a restart need not count the backlog. */
    private record Tally(long undelayed, long delayed, long firstWaitingGroup) {}

    Backlog(ShardContext context, long generation, boolean ordered) {
        this.context = context;
        this.generation = generation;
        this.groups = new Groups(context, generation, ordered);
        this.delayed = new PagedRange<>(
                context,
                Kind.DELAYED.key(generation),
                (time, number, in) -> new Delayed(time, QueueEntry.decode(number, in)));
    }

    void restore() {
        byte[] stored = context.transaction().get(Kind.QUEUE_COUNTS.key(generation));
        if (stored == null) {
            return;
        }
        RecordReader in = new RecordReader(stored);
        tally = new Tally(in.number(), in.number(), in.number());
        undelayedCount = tally.undelayed;
        delayedCount = tally.delayed;
        if (delayedCount > 0) {
            delayed.resumeFrom(0, 0);
        }
        if (undelayedCount > 0) {
            groups.restore(tally.firstWaitingGroup).forEach(this::restoreLeases);
        }
    }

    private void restoreLeases(Group group) {
        for (QueueEntry entry = group.entries().peek();
                entry != null && entry.wasReceived();
                entry = group.entries().peek()) {
            received.put(entry.number(), group.entries().take());
            file(group, entry);
        }
        groups.rank(group);
    }

    Groups groups() {
        return groups;
    }

    QueueCounts counts() {
        return new QueueCounts(undelayedCount - leases.size(), leases.size(), delayedCount);
    }

    int inFlight() {
        return leases.size();
    }

    int groupsInFlight() {
        return groupsInFlight;
    }

    void append(QueueEntry entry) {
        context.bodies().hold(entry.bodyId);
        undelayedCount++;
        groups.append(entry);
    }

    /** @param time what the delayed messages are sorted by */
    void delay(QueueEntry entry, long time) {
        context.bodies().hold(entry.bodyId);
        delayedCount++;
        delayed.add(new Delayed(time, entry));
    }

    @Nullable
    Delayed firstDelayed() {
        return delayed.peek();
    }

    void releaseFirstDelayed() {
        delayedCount--;
        undelayedCount++;
        groups.append(delayed.remove().entry.renumbered(context.nextNumber()));
    }

    /** Null unless the message has been handed out and is still here. */
    @Nullable
    QueueEntry findReceived(long number) {
        return received.get(number);
    }

    boolean isLeased(QueueEntry entry) {
        return leases.contains(entry);
    }

    /** Hands out a message that was just taken from its group. The caller ranks the group. */
    void lease(Group group, QueueEntry taken, long until) {
        taken.header = taken.header.received(context.wallTime());
        taken.receivedAt = context.now();
        taken.visibleAt = until;
        received.put(taken.number(), taken);
        group.entries().update(taken);
        file(group, taken);
    }

    /** Deletes a message that was just taken from its group. The caller ranks the group. */
    void discard(Group group, QueueEntry taken) {
        received.remove(taken.number());
        group.entries().delete(taken);
        context.bodies().release(taken.bodyId);
        undelayedCount--;
    }

    void moveLease(QueueEntry entry, long until) {
        Group group = unfile(entry);
        entry.visibleAt = until;
        group.entries().update(entry);
        file(group, entry);
        groups.rank(group);
    }

    void deleteReceived(QueueEntry entry) {
        Group group = unfile(entry);
        discard(group, entry);
        groups.rank(group);
    }

    List<PeekedMessage> browse(byte @Nullable [] after, int limit) {
        byte[] prefix = Kind.ENTRY.key(generation);
        // A key from before a purge lies in another generation, below this one.
        byte[] from = after == null || StoreKeys.ORDER.compare(after, prefix) < 0 ? prefix : StoreKeys.after(after);
        List<PeekedMessage> peekedMessages = new ArrayList<>();
        int bytes = 0;
        for (Row row : context.transaction().scan(from, StoreKeys.endOf(prefix), limit)) {
            QueueEntry entry = entryIn(row.key(), row.value());
            Body body = entry.header.locking(context.bodies().get(entry.bodyId));
            peekedMessages.add(new PeekedMessage(row.key(), entry.header, body, entry.visibleAt > context.now()));
            bytes += body.weight();
            if (bytes > ShardContext.SLICE_BYTES) {
                break;
            }
        }
        return peekedMessages;
    }

    void removeAt(byte[] key) {
        byte[] stored = StoreKeys.generationOf(key) == generation
                ? context.transaction().get(key)
                : null;
        if (stored == null) {
            return;
        }
        QueueEntry entry = entryIn(key, stored);
        if (entry.wasReceived()) {
            deleteReceived(requireNonNull(received.get(entry.number())));
        } else {
            groups.removeUnreceived(entry);
            context.bodies().release(entry.bodyId);
            undelayedCount--;
        }
    }

    private static QueueEntry entryIn(byte[] key, byte[] value) {
        return QueueEntry.decode(StoreKeys.numberAt(key, key.length - Long.BYTES), new RecordReader(value));
    }

    long firstLeaseEnd() {
        return leases.isEmpty() ? Timers.NEVER : leases.first().visibleAt;
    }

    /** Writes nothing: the stored deadline already says that these leases are over. */
    void endDueLeases() {
        while (firstLeaseEnd() <= context.now()) {
            QueueEntry entry = leases.first();
            Group group = unfile(entry);
            file(group, entry);
            groups.rank(group);
        }
    }

    void saveCounts() {
        Tally current = new Tally(undelayedCount, delayedCount, groups.firstWaiting());
        if (!current.equals(tally)) {
            tally = current;
            RecordWriter out = new RecordWriter(32).number(undelayedCount).number(delayedCount);
            context.transaction()
                    .put(
                            Kind.QUEUE_COUNTS.key(generation),
                            out.number(groups.firstWaiting()).toBytes());
        }
    }

    /** Drops every message at once, and leaves their records to the reaper. */
    void destroy() {
        groups.close();
        delayed.close();
        context.transaction().delete(Kind.QUEUE_COUNTS.key(generation));
        if (undelayedCount + delayedCount > 0) {
            List.of(Kind.ENTRY, Kind.GROUP, Kind.DELAYED)
                    .forEach(kind -> context.reaper().discard(kind.key(generation)));
        }
    }

    private void file(Group group, QueueEntry entry) {
        if (entry.visibleAt > context.now()) {
            leases.add(entry);
            groupsInFlight += group.inFlight() == 0 ? 1 : 0;
            group.markLeased(entry);
        } else {
            group.markReturned(entry);
        }
    }

    private Group unfile(QueueEntry entry) {
        Group group = groups.named(entry.groupName());
        boolean leased = leases.remove(entry);
        group.unmark(entry, leased);
        groupsInFlight -= leased && group.inFlight() == 0 ? 1 : 0;
        return group;
    }
}
