package io.belfry.broker.queue;

import io.belfry.broker.state.PagedRange;
import org.jspecify.annotations.Nullable;

/**
 * The messages that share a group id: a FIFO group, a tenant of a fair queue, or those that have no id. A message is
 * <i>fresh</i> until it is first received, and from then on it has a {@link Lease}.
 */
final class Group {
    static final String UNGROUPED = "";
    static final long NOT_READY = -1;

    final String name;
    /** The number of its stored ticket. The ungrouped messages have none, because they are always in memory. */
    final long ticket;

    /** The number of the next fresh message that can be received, as of the last {@link Groups#rank}. */
    long freshRank = NOT_READY;
    /** The rank of the next returned message that can be received, as of the same call. */
    long returnRank = NOT_READY;

    /** The stored messages, or null while none of the fresh ones is in memory. {@link Groups#entriesOf} opens them. */
    @Nullable
    PagedRange<QueueEntry> entries;
    /** While {@link #entries} is null: the number from which to read fresh messages, as {@link PagedRange#suspend} gave it. */
    long resumeAt = PagedRange.EXHAUSTED;

    private final boolean ordered;

    // An ordered group lists all its leases, by number. Any other lists only those that have returned, by rank.
    private @Nullable Lease first;
    private @Nullable Lease last;

    private int inFlight;

    Group(String name, long ticket, boolean ordered) {
        this.name = name;
        this.ticket = ticket;
        this.ordered = ordered;
    }

    boolean isUngrouped() {
        return name.equals(UNGROUPED);
    }

    /** The returned message to hand out next. In an ordered group, a message in flight holds back all that follow it. */
    @Nullable
    Lease firstReturned() {
        return first != null && first.hasReturned() ? first : null;
    }

    /** The lease that follows one in an ordered group, or its first if none is given. */
    @Nullable
    Lease leaseAfter(@Nullable Lease previous) {
        return previous == null ? first : previous.next;
    }

    /** An ordered group hands out no fresh message while an earlier one is still there. */
    boolean offersFresh() {
        return !ordered || first == null;
    }

    int inFlight() {
        return inFlight;
    }

    /** A group without leases can leave memory, because it can be rebuilt from its stored messages. */
    boolean hasLeases() {
        return inFlight > 0 || first != null;
    }

    /** For a fresh message, which is in flight from now on. */
    void add(Lease lease) {
        inFlight++;
        if (ordered) {
            link(lease);
        }
    }

    void markReturned(Lease lease, long rank) {
        inFlight--;
        lease.returnRank = rank;
        if (!ordered) {
            link(lease);
        }
    }

    /** For a message that had returned. */
    void markInFlight(Lease lease) {
        inFlight++;
        lease.returnRank = 0;
        if (!ordered) {
            unlink(lease);
        }
    }

    void remove(Lease lease) {
        if (!lease.hasReturned()) {
            inFlight--;
        }
        if (ordered || lease.hasReturned()) {
            unlink(lease);
        }
    }

    private void link(Lease lease) {
        lease.previous = last;
        if (last == null) {
            first = lease;
        } else {
            last.next = lease;
        }
        last = lease;
    }

    private void unlink(Lease lease) {
        if (lease.previous == null) {
            first = lease.next;
        } else {
            lease.previous.next = lease.next;
        }
        if (lease.next == null) {
            last = lease.previous;
        } else {
            lease.next.previous = lease.previous;
        }
        lease.previous = null;
        lease.next = null;
    }
}
