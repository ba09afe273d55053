package io.belfry.simulation;

import io.belfry.model.Arn;
import java.util.HashSet;
import java.util.Set;
import java.util.UUID;

/** The checker's account of one message for one receiver. A replay can make that more than one instance. */
final class Copy {
    final CopyId id;
    final Note note;

    /** Null for a message that was sent straight to a queue. */
    final Recipient recipient;

    /** Null for a webhook. */
    final Arn queue;

    final long bornAtFact;

    final int reloadsBefore;

    /** How many instances there must have been, and how many there may have been. */
    int owed;

    int allowed;

    /** Queue message ids that a user may have deleted, and those that a user certainly has. */
    final Set<UUID> released = new HashSet<>(2);

    final Set<UUID> gone = new HashSet<>(2);

    int delivered;
    int discarded;

    /** Its place in its group's order, or 0 if it is promised none. */
    long order;

    /** It was not made before this. */
    long bornAt;

    /** Its retention in a queue cannot have begun before this. */
    long queuedSince;

    /** It had not reached a queue before this turn. */
    long onItsWayAtTurn;

    boolean uncounted;
    boolean reachedQueue;
    boolean receivedTooOften;
    boolean failedAtWebhook;

    Copy(World world, Note note, Recipient recipient, Arn queue) {
        this.id = new CopyId(note.number(), recipient == null ? null : recipient.id);
        this.note = note;
        this.recipient = recipient;
        this.queue = queue;
        this.bornAtFact = world.facts();
        this.bornAt = world.agingMillis();
        this.queuedSince = bornAt;
        this.reloadsBefore = world.reloads;
        this.onItsWayAtTurn = world.turns();
    }

    /** A redrive delivers at least once, and late. */
    boolean mayRepeat() {
        return uncounted || (recipient != null && recipient.redriven);
    }

    int ended() {
        return released.size() + delivered + discarded;
    }

    @Override
    public String toString() {
        return "%s for %s (owed %d, allowed %d, ended %d)"
                .formatted(note, recipient == null ? queue : recipient, owed, allowed, ended());
    }
}
