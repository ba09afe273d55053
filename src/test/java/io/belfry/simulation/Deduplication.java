package io.belfry.simulation;

import io.belfry.model.Accepted;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;

/** What one FIFO queue or topic should answer. */
final class Deduplication {
    static final long WINDOW_MILLIS = 300_000;

    private record First(Accepted answer, long at) {}

    private final Map<String, First> recent = new HashMap<>();
    private long lastSequenceNumber;

    /** Checks an answer, and says whether the message is a new one. */
    boolean admits(String key, UUID id, Accepted answer, long now) {
        First first = recent.get(key);
        if (first != null && now - first.at < WINDOW_MILLIS) {
            Violation.unless(answer.equals(first.answer), "a duplicate was not answered as its original was", key);
            return false;
        }
        Violation.unless(answer.messageId().equals(id), "a new message was taken for a duplicate", key);
        Violation.unless(answer.sequenceNumber() > lastSequenceNumber, "a sequence number did not rise", answer);
        lastSequenceNumber = answer.sequenceNumber();
        recent.put(key, new First(answer, now));
        return true;
    }

    void forget() {
        recent.clear();
    }
}
