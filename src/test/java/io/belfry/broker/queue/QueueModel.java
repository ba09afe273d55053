package io.belfry.broker.queue;

import static java.util.Objects.requireNonNullElse;

import io.belfry.broker.state.ShardContext;
import io.belfry.model.Accepted;
import io.belfry.model.Clock;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** A queue's rules over plain lists, with no paging and no storage. */
final class QueueModel {
    private static final long FIVE_MINUTES = 300_000;

    static final class Message {
        final String text;
        final String group;
        final long bornAt;
        long sortedAt;
        int receives;
        boolean receivedHere;
        long visibleAt = Long.MIN_VALUE;
        /** Its place among those that wait: from when it was added, or last returned. */
        long rank;

        boolean inFlight;

        Message(String text, String group, long bornAt) {
            this.text = text;
            this.group = group;
            this.bornAt = bornAt;
        }
    }

    record Lease(Message message, int receives, long until) {}

    private record Remembered<T>(long at, T answer) {}

    private final Clock clock;
    private final boolean fifo;
    private final Set<Message> messages = new LinkedHashSet<>();
    private final List<Message> delayed = new ArrayList<>();
    private final Map<String, Remembered<Accepted>> sends = new HashMap<>();
    private final Map<String, Remembered<List<Lease>>> attempts = new HashMap<>();
    private long lastRank;

    int delaySeconds;
    int retentionSeconds = 345_600;
    boolean deduplicatesPerGroup;
    QueueModel deadLetters;
    int maxReceives;

    QueueModel(Clock clock, boolean fifo) {
        this.clock = clock;
        this.fifo = fifo;
    }

    /** Returns the answer that the sender should get: the given one, or the original's for a duplicate. */
    Accepted send(String text, String group, String id, Integer delay, Accepted answer) {
        String key = deduplicatesPerGroup ? group + " " + id : id;
        Accepted original = fifo ? recall(sends, key) : null;
        if (original != null) {
            return original;
        }
        sends.put(key, new Remembered<>(now(), answer));
        add(new Message(text, group, now()), requireNonNullElse(delay, delaySeconds));
        return answer;
    }

    List<Lease> receive(ReceiveRequest request) {
        long until = now() + 1000L * request.visibilitySeconds();
        List<Lease> earlier = recall(attempts, request.attemptId());
        boolean repeats = earlier != null
                && earlier.stream().allMatch(lease -> isCurrent(lease) && lease.message.visibleAt == lease.until);
        List<Message> picked = repeats ? earlier.stream().map(Lease::message).toList() : pick(request.maxMessages());
        picked.forEach(message -> lease(message, until));
        List<Lease> leases = picked.stream()
                .map(message -> new Lease(message, message.receives, until))
                .toList();
        if (request.attemptId() != null && !leases.isEmpty()) {
            attempts.put(request.attemptId(), new Remembered<>(now(), leases));
        }
        return leases;
    }

    ReceiptOutcome delete(Lease lease) {
        if (fifo && messages.contains(lease.message) && !isCurrent(lease)) {
            return ReceiptOutcome.EXPIRED;
        }
        messages.remove(lease.message);
        return ReceiptOutcome.DONE;
    }

    ReceiptOutcome changeVisibility(Lease lease, int seconds) {
        if (!messages.contains(lease.message)) {
            return ReceiptOutcome.GONE;
        }
        if (fifo && !isCurrent(lease)) {
            return ReceiptOutcome.EXPIRED;
        }
        lease(lease.message, now() + 1000L * seconds);
        return ReceiptOutcome.DONE;
    }

    /** The places of returned messages are not stored, so they return once more. */
    void restart() {
        messages.forEach(message -> message.inFlight = message.receivedHere);
    }

    void purge() {
        messages.clear();
        delayed.clear();
        sends.clear();
    }

    /** Applies the time that has passed. Like AWS's, the counts may include expired messages behind a live one. */
    QueueCounts catchUp() {
        messages.stream()
                .filter(message -> message.inFlight && !isLeased(message))
                .sorted(Comparator.comparingLong(message -> message.visibleAt))
                .forEach(message -> {
                    message.inFlight = false;
                    message.rank = ++lastRank;
                });
        delayed.sort(Comparator.comparingLong(message -> message.sortedAt));
        Predicate<Message> due = message -> message.sortedAt + (fifo ? 1000L * delaySeconds : 0) <= now();
        delayed.stream().filter(due).forEach(this::append);
        delayed.removeIf(due);
        for (Message first = oldest(); first != null && isExpired(first); first = oldest()) {
            messages.remove(first);
        }
        long inFlight = messages.stream().filter(this::isLeased).count();
        return new QueueCounts(messages.size() - inFlight, inFlight, delayed.size());
    }

    private void add(Message message, int delay) {
        message.sortedAt = now() + (fifo ? 0 : 1000L * delay);
        if (delay > 0) {
            delayed.add(message);
        } else {
            append(message);
        }
    }

    private void append(Message message) {
        message.rank = ++lastRank;
        messages.add(message);
    }

    private static void lease(Message message, long until) {
        message.visibleAt = until;
        message.inFlight = true;
    }

    private List<Message> pick(int count) {
        List<Message> picked = new ArrayList<>();
        Map<String, Integer> inFlight = new HashMap<>();
        messages.stream().filter(this::isLeased).forEach(message -> inFlight.merge(message.group, 1, Integer::sum));
        Message next = null;
        for (int setAside = 0; picked.size() < count && setAside < ShardContext.SLICE; ) {
            next = fifo ? nextInOrder(next, picked) : nextFairly(inFlight);
            if (next == null) {
                break;
            }
            if (isExpired(next) || deadLetter(next)) {
                messages.remove(next);
                setAside++;
            } else {
                next.receives++;
                next.receivedHere = true;
                next.visibleAt = Long.MAX_VALUE;
                inFlight.merge(next.group, 1, Integer::sum);
                picked.add(next);
            }
        }
        return picked;
    }

    /** A receive stays with a group for as long as no earlier receive's lease is in the way. */
    private Message nextInOrder(Message previous, List<Message> picked) {
        Message sameGroup = previous == null
                ? null
                : messages.stream()
                        .filter(message -> message.group.equals(previous.group) && !picked.contains(message))
                        .findFirst()
                        .orElse(null);
        return sameGroup != null && !isLeased(sameGroup) ? sameGroup : first(message -> true);
    }

    private Message nextFairly(Map<String, Integer> inFlight) {
        int noisyFrom =
                Math.max(30, inFlight.values().stream().mapToInt(count -> count).sum() / 10 + 1);
        Message quiet = first(message -> message.group == null || inFlight.getOrDefault(message.group, 0) < noisyFrom);
        return quiet != null
                ? quiet
                : messages.stream()
                        .filter(message -> !isLeased(message))
                        .min(Comparator.comparing((Message message) -> inFlight.get(message.group))
                                .thenComparing(message -> message.rank))
                        .orElse(null);
    }

    private Message first(Predicate<Message> wanted) {
        Set<String> seen = new HashSet<>();
        Message first = null;
        for (Message message : messages) {
            boolean leadsGroup = !fifo || seen.add(message.group);
            if (leadsGroup
                    && !isLeased(message)
                    && (first == null || message.rank < first.rank)
                    && wanted.test(message)) {
                first = message;
            }
        }
        return first;
    }

    private Message oldest() {
        Set<String> blocked = new HashSet<>();
        for (Message message : messages) {
            if (isLeased(message)) {
                blocked.add(message.group);
            } else if (message.receivedHere || !(fifo && blocked.contains(message.group))) {
                return message;
            }
        }
        return null;
    }

    private boolean deadLetter(Message message) {
        if (deadLetters == null || !message.receivedHere || message.receives < maxReceives) {
            return false;
        }
        Message letter = new Message(message.text, message.group, fifo ? now() : message.bornAt);
        letter.receives = message.receives;
        deadLetters.add(letter, 0);
        return true;
    }

    private <T> T recall(Map<String, Remembered<T>> memory, String key) {
        Remembered<T> found = memory.get(key);
        return found != null && now() - found.at < FIVE_MINUTES ? found.answer : null;
    }

    private boolean isCurrent(Lease lease) {
        return messages.contains(lease.message) && lease.message.receives == lease.receives && isLeased(lease.message);
    }

    private boolean isLeased(Message message) {
        return message.visibleAt > now();
    }

    private boolean isExpired(Message message) {
        return message.bornAt + 1000L * retentionSeconds <= now();
    }

    private long now() {
        return clock.monotonicMillis();
    }
}
