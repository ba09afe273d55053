package io.belfry.broker.queue;

import static java.util.Objects.requireNonNull;

import io.belfry.broker.state.PagedRange;
import io.belfry.broker.state.Positioned;
import io.belfry.broker.state.ShardContext;
import io.belfry.storage.Kind;
import io.belfry.storage.RecordWriter;
import io.belfry.storage.StoreKeys;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Decides which of a queue's groups is served next: the one whose next message is oldest. A queue may have millions of
 * groups, so only some are in memory. Every group with messages has one stored ticket. Tickets below {@code firstWaiting}
 * belong to groups in memory; the others wait on disk, in order of their group's first message.
 */
final class Groups {
    private static final int MAX_READY_IN_MEMORY = 1000;
    // AWS's thresholds for a noisy tenant.
    private static final int NOISY_IN_FLIGHT = 30;
    private static final int NOISY_SHARE_DIVISOR = 10;

    private final ShardContext context;
    private final long generation;
    private final boolean ordered;
    private final Map<String, Group> inMemory = new HashMap<>();
    private final NavigableSet<Group> ready = new TreeSet<>((a, b) -> Long.compare(a.rank, b.rank));
    private final PagedRange<Ticket> tickets;
    private long firstWaiting;

    record Ticket(long number, String group) implements Positioned {
        @Override
        public byte[] encode() {
            return new RecordWriter().text(group).toBytes();
        }
    }

    Groups(ShardContext context, long generation, boolean ordered) {
        this.context = context;
        this.generation = generation;
        this.ordered = ordered;
        this.tickets = new PagedRange<>(
                context, Kind.GROUP.key(generation), (time, number, in) -> new Ticket(number, in.text()));
        open(Group.UNGROUPED, null);
    }

    /** Brings back the groups that were in memory. The caller restores their leases and ranks them. */
    List<Group> restore(long storedFirstWaiting) {
        named(Group.UNGROUPED).entries().resumeFrom(0, 0);
        tickets.resumeFrom(0, 0);
        for (Ticket ticket = tickets.peek();
                ticket != null && ticket.number < storedFirstWaiting;
                ticket = tickets.peek()) {
            admitFirstWaiting();
        }
        firstWaiting = storedFirstWaiting;
        return List.copyOf(inMemory.values());
    }

    long firstWaiting() {
        return firstWaiting;
    }

    /** A group that is in memory, as any is that has a received message. */
    Group named(String name) {
        return requireNonNull(inMemory.get(name), "the group is not in memory");
    }

    void append(QueueEntry entry) {
        String name = entry.groupName();
        Group group = inMemory.get(name);
        if (group == null && tickets.peek() == null && ready.size() < MAX_READY_IN_MEMORY) {
            Ticket ticket = new Ticket(entry.number(), name);
            tickets.addAside(ticket);
            firstWaiting = ticket.number + 1;
            group = open(name, ticket);
        }
        if (group == null) {
            PagedRange<QueueEntry> stored = entriesOf(name);
            if (stored.read(0, firstWaiting, 1).isEmpty()) {
                tickets.add(new Ticket(entry.number(), name));
            }
            stored.addAside(entry);
            return;
        }
        group.entries().add(entry);
        if (group.rank == Group.NOT_READY) {
            rank(group);
        }
    }

    /** Deletes a stored message from anywhere in its group. */
    void removeUnreceived(QueueEntry entry) {
        String name = entry.groupName();
        Group group = inMemory.get(name);
        if (group != null) {
            group.entries().removeIfStored(entry);
            rank(group);
            return;
        }
        PagedRange<QueueEntry> stored = entriesOf(name);
        stored.delete(entry);
        // A waiting group's ticket has the number of its first message.
        if (tickets.removeIfStored(new Ticket(entry.number(), name))) {
            stored.read(0, entry.number(), 1).forEach(first -> tickets.add(new Ticket(first.number(), name)));
        }
    }

    /** The group with the oldest message that can be handed out. */
    @Nullable
    Group oldest() {
        return next(0);
    }

    /**
     * As {@link #oldest}, but a tenant with an outsize share of the messages in flight comes after all the others.
     *
     * @param inFlight in the whole queue, or 0 to ignore fairness
     */
    @Nullable
    Group next(int inFlight) {
        while (true) {
            Group quiet = null;
            Group leastNoisy = null;
            for (Iterator<Group> groups = ready.iterator(); quiet == null && groups.hasNext(); ) {
                Group group = groups.next();
                if (!isNoisy(group, inFlight)) {
                    quiet = group;
                } else if (leastNoisy == null || group.inFlight() < leastNoisy.inFlight()) {
                    leastNoisy = group;
                }
            }
            Ticket waiting = tickets.peek();
            if (waiting == null || (quiet != null && quiet.rank < waiting.number)) {
                return quiet == null ? leastNoisy : quiet;
            }
            Group admitted = admitFirstWaiting();
            admitted.rank = waiting.number;
            ready.add(admitted);
        }
    }

    /** To be called after any change to a group. One that is empty, or surplus, leaves memory. */
    void rank(Group group) {
        QueueEntry next = group.next();
        long rank = next == null ? Group.NOT_READY : next.number();
        if (rank != group.rank) {
            if (group.rank != Group.NOT_READY) {
                ready.remove(group);
            }
            group.rank = rank;
            if (next != null) {
                ready.add(group);
            }
        }
        Ticket ticket = group.ticket;
        boolean surplus = ready.size() > MAX_READY_IN_MEMORY && rank >= firstWaiting;
        if (ticket != null && group.isUntouched() && (next == null || surplus)) {
            tickets.delete(ticket);
            inMemory.remove(group.name);
            group.entries().close();
            if (next != null) {
                ready.remove(group);
                tickets.add(new Ticket(rank, group.name));
            }
        }
    }

    void close() {
        tickets.close();
        inMemory.values().forEach(group -> group.entries().close());
    }

    private boolean isNoisy(Group group, int inFlight) {
        return inFlight > 0
                && !ordered
                && group.ticket != null
                && group.inFlight() >= NOISY_IN_FLIGHT
                && group.inFlight() > inFlight / NOISY_SHARE_DIVISOR;
    }

    private Group admitFirstWaiting() {
        Ticket ticket = tickets.take();
        firstWaiting = ticket.number + 1;
        Group group = open(ticket.group, ticket);
        group.entries().resumeFrom(0, ticket.number);
        return group;
    }

    private Group open(String name, @Nullable Ticket ticket) {
        Group group = new Group(name, ticket, ordered, entriesOf(name));
        inMemory.put(name, group);
        return group;
    }

    private PagedRange<QueueEntry> entriesOf(String name) {
        return new PagedRange<>(
                context,
                StoreKeys.append(Kind.ENTRY.key(generation), name),
                (time, number, in) -> QueueEntry.decode(number, in));
    }
}
