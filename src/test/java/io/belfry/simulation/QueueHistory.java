package io.belfry.simulation;

import java.util.HashSet;
import java.util.Set;

/** What users have done to the queues of one name, as far as it can explain where a message went. */
final class QueueHistory {
    /** The keys that it has had, with {@link KmsKeyModel#none} if it has been without. */
    final Set<Key> keys = new HashSet<>();

    int shortestRetentionSeconds = Integer.MAX_VALUE;
    long deletedAtFact;

    /** Whether it has ever been missing or shut to topics. */
    boolean hasRefused;

    /** Whether a move task has had it as its source, and as its named destination. */
    boolean movedFrom;

    boolean movedTo;
}
