package io.belfry.simulation;

import io.belfry.broker.topic.Endpoint;
import io.belfry.broker.topic.ReplayProgress;
import io.belfry.broker.topic.Subscription;
import io.belfry.broker.topic.SubscriptionName;
import io.belfry.model.Accepted;
import io.belfry.model.Arn;
import io.belfry.model.Publication;
import io.belfry.simulation.Recipient.Standing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** Works out who should get each message of one topic, from what its users were told. */
final class TopicRules {
    static final int ARCHIVE_DAYS = 30;

    private final World world;
    private final Layout layout;
    private final Ledger ledger;
    private final Arn topic;
    private final Map<UUID, Recipient> recipients = new LinkedHashMap<>();
    private final Map<Integer, Note> accepted = new HashMap<>();
    private final Map<Integer, Scheduled> scheduled = new LinkedHashMap<>();
    private final List<Archived> archive = new ArrayList<>();
    private Deduplication deduplication = new Deduplication();
    private boolean archiving;
    private long archiveChangedAtFact;
    private long latestTimestamp;
    private boolean republishing;

    /** @param waitingAtFact when it was last known to be waiting */
    private record Scheduled(Note note, long timestamp, long dueAt, long waitingAtFact, long waitingAt) {}

    /** The archive files a message at its timestamp, or later if it has a later one already. */
    private record Archived(Note note, long earliest, long latest, long at, long order) {}

    TopicRules(World world, Layout layout, Ledger ledger, Arn topic) {
        this.world = world;
        this.layout = layout;
        this.ledger = ledger;
        this.topic = topic;
    }

    /** Null if no such subscription was made. */
    Recipient recipient(UUID id) {
        return recipients.get(id);
    }

    Recipient subscribed(UUID id, Endpoint endpoint, Arn deadLetterQueue, Sieve sieve) {
        Recipient recipient = new Recipient(id, topic, endpoint, deadLetterQueue, world.facts());
        recipient.redriven = republishing;
        recipients.put(id, recipient);
        filters(recipient, sieve);
        stands(recipient, endpoint.protocol().isHttp() ? Standing.PENDING : Standing.CONFIRMED);
        return recipient;
    }

    void filters(Recipient recipient, Sieve sieve) {
        recipient.sieve = sieve;
        recipient.sievesEver.add(sieve);
        recipient.changedAtFact = world.facts();
    }

    void stands(Recipient recipient, Standing standing) {
        if (standing != recipient.standing) {
            recipient.standing = standing;
            recipient.interrupted |= standing == Standing.ENDED;
            recipient.changedAtFact = world.facts();
        }
    }

    void deleted() {
        for (Recipient recipient : recipients.values()) {
            stands(recipient, Standing.ENDED);
            recipient.topicDeleted = true;
        }
        List.copyOf(scheduled.keySet()).forEach(this::release);
        deduplication = new Deduplication();
    }

    void archives(boolean on) {
        if (on != archiving) {
            archiveChangedAtFact = world.facts();
        }
        archiving = on;
        if (!on) {
            archive.clear();
            recipients.values().stream().filter(each -> each.replay != null).forEach(each -> replays(each, null));
        }
    }

    /** @param seenFact the last fact that the publisher's view of the topic was sure to show */
    void published(Note note, Publication publication, Accepted answer, long seenFact, long now) {
        if (!topic.isFifo()
                || deduplication.admits(layout.deduplicationKey(note), publication.messageId(), answer, now)) {
            fanOut(note, publication.timestampMillis(), seenFact, world.facts(), world.agingMillis());
        }
    }

    void scheduled(Note note, long timestamp, long dueAt) {

        scheduled.put(note.number(), new Scheduled(note, timestamp, dueAt, world.facts(), world.agingMillis()));
    }

    /** Those that are no longer waiting have gone out. */
    void stillScheduled(Set<Integer> notes) {
        for (Scheduled each : List.copyOf(scheduled.values())) {
            if (notes.contains(each.note.number())) {
                scheduled.put(
                        each.note.number(),
                        new Scheduled(each.note, each.timestamp, each.dueAt, world.facts(), world.agingMillis()));
            } else {
                releaseDue(each.note.number());
            }
        }
    }

    /** A copy has turned up that has no account. */
    void explain(CopyId id) {
        if (scheduled.containsKey(id.note())) {
            releaseDue(id.note());
        }
        Recipient recipient = recipients.get(id.subscription());
        if (recipient != null && recipient.redriven && accepted.containsKey(id.note())) {
            copyFor(recipient, accepted.get(id.note()));
        }
    }

    /** @param replay null to take the ReplayPolicy away */
    void replays(Recipient recipient, Replay replay) {
        recipient.replay = replay;
        recipient.changedAtFact = world.facts();
        if (replay != null) {
            recipient.hasReplayed = true;
            cover(recipient, replay);
        }
    }

    void cover(Recipient recipient, Replay replay) {
        archive.forEach(each -> cover(recipient, replay, each));
    }

    void completed(Recipient recipient, Replay replay) {
        if (recipient.changedAtFact <= replay.beganAtFact && archiveChangedAtFact <= replay.beganAtFact) {
            for (Copy copy : replay.covered) {
                if (world.agingMillis() - copy.queuedSince < Duration.ofDays(1).toMillis()) {
                    copy.owed++;
                }
            }
        }
        replay.covered.clear();
    }

    /** Reads each replay's status, as GetSubscriptionAttributes would. */
    void followReplays() {
        for (Recipient recipient : recipients.values()) {
            Subscription shown = recipient.replay == null || !world.isAtRest(topic)
                    ? null
                    : new SubscriptionName(topic, recipient.id).findIn(world.sim.catalog.topics());
            if (shown != null && shown.replay().status() == ReplayProgress.Status.COMPLETED) {
                completed(recipient, recipient.replay);
                if (recipient.replay.goesLive()) {
                    replays(recipient, null);
                }
            } else if (shown != null && shown.replay().status() == ReplayProgress.Status.FAILED && keyMayStopReplay()) {
                replays(recipient, null);
            }
        }
    }

    void checkReplaysEnded() {
        for (Recipient recipient : recipients.values()) {
            Violation.unless(
                    recipient.standing != Standing.CONFIRMED
                            || recipient.replay == null
                            || !recipient.replay.goesLive(),
                    "a replay never ends",
                    recipient);
        }
    }

    void republishes() {
        republishing = true;
        recipients.values().forEach(recipient -> recipient.redriven = true);
    }

    /** Live delivery then goes on, from a moment that the checker does not know. */
    private boolean keyMayStopReplay() {
        return ledger.keyring.anyHasRefused(Key.User.SNS) || ledger.keyring.anyHasRefused(Key.User.OWNER);
    }

    private void releaseDue(int number) {
        Violation.unless(world.latestWall() >= scheduled.get(number).dueAt, "a scheduled message left early", number);
        release(number);
    }

    private void release(int number) {
        Scheduled due = scheduled.remove(number);
        fanOut(due.note, due.timestamp, due.waitingAtFact, 0, due.waitingAt);
    }

    /**
     * A subscription that changed after {@code seenFact} may get the message or not.
     *
     * @param order 0 if it is not known when exactly the message went out
     */
    private void fanOut(Note note, long timestamp, long seenFact, long order, long notBefore) {
        accepted.put(note.number(), note);
        // A scheduled message is archived at the time when it went out, which may have been any up to now.
        boolean afterScheduled = order == 0 || !scheduled.isEmpty();
        latestTimestamp = Math.max(latestTimestamp, afterScheduled ? world.latestWall() : timestamp);
        Archived archived = new Archived(
                note,
                world.clockWasSet ? 0 : timestamp,
                order == 0 || world.clockWasSet ? Long.MAX_VALUE - 1 : latestTimestamp,
                notBefore,
                order);
        if (archiving) {
            archive.add(archived);
        }
        for (Recipient recipient : recipients.values()) {
            boolean settled = recipient.changedAtFact <= seenFact;
            if (recipient.replay != null && order != 0) {
                cover(recipient, recipient.replay, archived);
                if (keyMayStopReplay()) {
                    copyFor(recipient, note).allowed++;
                }
            } else if (!settled
                    || recipient.replay != null
                    || (recipient.standing != Standing.ENDED && recipient.sieve.passes(note))) {
                Copy copy = copyFor(recipient, note);
                copy.allowed++;
                // Any number of replays may have met a scheduled message since it went out.
                copy.uncounted = order == 0 && recipient.hasReplayed;
                copy.order = order;
                copy.bornAt = notBefore;
                copy.queuedSince = notBefore;
                copy.owed = settled && recipient.standing == Standing.CONFIRMED && recipient.replay == null ? 1 : 0;
                recipient.interrupted |= !settled || recipient.standing == Standing.PENDING;
            }
        }
    }

    private void cover(Recipient recipient, Replay replay, Archived archived) {
        // A replay that goes live may have done so already.
        boolean live = replay.goesLive() && archived.order > replay.beganAtFact;
        if (live || (archived.latest >= replay.startMillis && archived.earliest <= replay.endMillis)) {
            Copy copy = copyFor(recipient, archived.note);
            copy.allowed++;
            copy.bornAt = Math.min(copy.bornAt, archived.at);
            copy.queuedSince = Math.min(copy.queuedSince, archived.at);
            copy.order = live || replay.beganAtFact == recipient.bornAtFact ? archived.order : 0;
            boolean inRange = archived.earliest >= replay.startMillis && archived.latest <= replay.endMillis;
            boolean inTime = archived.order != 0 && (live || archived.order <= replay.beganAtFact);
            if (inRange
                    && inTime
                    && recipient.standing == Standing.CONFIRMED
                    && recipient.sieve.passes(archived.note)) {
                replay.covered.add(copy);
            }
        }
    }

    private Copy copyFor(Recipient recipient, Note note) {
        return ledger.open(note, recipient, recipient.endpoint.queue());
    }
}
