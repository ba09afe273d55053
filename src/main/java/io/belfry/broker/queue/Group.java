package io.belfry.broker.queue;

import static java.util.Objects.requireNonNull;

import io.belfry.broker.state.PagedRange;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The messages that share a group id: a FIFO group, a tenant of a fair queue, or those that have no id. */
final class Group {
    static final String UNGROUPED = "";
    static final long NOT_READY = -1;

    final String name;
    /** Null for the ungrouped messages, which are always in memory. */
    final Groups.@Nullable Ticket ticket;
    /** The number of the message that {@link #next} gave when the group was last ranked. */
    long rank = NOT_READY;

    private final boolean ordered;
    private final PagedRange<QueueEntry> entries;
    /** Received before, and visible again. They all precede the messages that were never received. */
    private final NavigableSet<QueueEntry> returned = new TreeSet<>(QueueEntry.BY_NUMBER);
    /** Kept in an ordered group only, where it has at most one receive's worth. */
    private final NavigableSet<QueueEntry> leased = new TreeSet<>(QueueEntry.BY_NUMBER);

    private int inFlight;

    Group(String name, Groups.@Nullable Ticket ticket, boolean ordered, PagedRange<QueueEntry> entries) {
        this.name = name;
        this.ticket = ticket;
        this.ordered = ordered;
        this.entries = entries;
    }

    PagedRange<QueueEntry> entries() {
        return entries;
    }

    /** The message to hand out next. In an ordered group, a message in flight holds back all that follow it. */
    @Nullable
    QueueEntry next() {
        if (!leased.isEmpty()
                && (returned.isEmpty()
                        || leased.first().number() < returned.first().number())) {
            entries.rest();
            return null;
        }
        return returned.isEmpty() ? entries.peek() : returned.first();
    }

    /** Takes what {@link #next} gave. The caller then leases or deletes it. */
    QueueEntry take() {
        return returned.isEmpty() ? entries.take() : requireNonNull(returned.pollFirst());
    }

    void markLeased(QueueEntry entry) {
        inFlight++;
        if (ordered) {
            leased.add(entry);
        }
    }

    void markReturned(QueueEntry entry) {
        returned.add(entry);
    }

    /** Forgets that the message is leased or returned. */
    void unmark(QueueEntry entry, boolean wasLeased) {
        if (wasLeased) {
            inFlight--;
            leased.remove(entry);
        } else {
            returned.remove(entry);
        }
    }

    int inFlight() {
        return inFlight;
    }

    /** Whether the group holds only messages that were never received, and so can be rebuilt from its stored range. */
    boolean isUntouched() {
        return inFlight == 0 && returned.isEmpty();
    }
}
