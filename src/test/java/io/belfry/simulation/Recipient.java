package io.belfry.simulation;

import io.belfry.broker.topic.Endpoint;
import io.belfry.model.Arn;
import java.util.EnumSet;
import java.util.Set;
import java.util.UUID;

/** What the checker knows of a subscription. */
final class Recipient {
    enum Standing {
        PENDING,
        CONFIRMED,
        ENDED
    }

    final UUID id;
    final Arn topic;
    final Endpoint endpoint;

    /** Null if it has none. */
    final Arn deadLetterQueue;

    final long bornAtFact;
    final Set<Sieve> sievesEver = EnumSet.noneOf(Sieve.class);
    Sieve sieve;
    Standing standing;

    /** The last fact that changed which messages it gets. */
    long changedAtFact;

    /** The fact that paused it, or 0. */
    long pausedAtFact;

    /** While a ReplayPolicy takes the place of live delivery. */
    Replay replay;

    /** Whether it has ever been anything but confirmed, when a message is kept without having failed. */
    boolean interrupted;

    boolean hasBreaker;

    boolean dropsOldestKept;
    boolean topicDeleted;
    boolean hasReplayed;
    boolean redriven;

    /** A FIFO queue takes a redriven message once, even if both it and its replay had failed. */
    boolean redrivenFromFailures;

    /** Its failed messages were handed back to the topic, where today's filters decide. */
    boolean handedBack;

    Recipient(UUID id, Arn topic, Endpoint endpoint, Arn deadLetterQueue, long fact) {
        this.id = id;
        this.topic = topic;
        this.endpoint = endpoint;
        this.deadLetterQueue = deadLetterQueue;
        this.bornAtFact = fact;
    }

    @Override
    public String toString() {
        return id + " of " + topic.resource() + " to " + endpoint.address();
    }
}
