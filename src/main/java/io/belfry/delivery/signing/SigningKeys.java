package io.belfry.delivery.signing;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The signing keys whose certificates are served, oldest first. There is always at least one. */
public record SigningKeys(List<Entry> entries) {
    /** @param name the name in its certificate */
    public record Entry(long number, long sinceMillis, String name, SigningKey key) {}

    public Entry current() {
        return entries.get(entries.size() - 1);
    }

    /**
     * The signing key that was current when the message was published, so that a retry has the same signature. A later
     * one is used if that one was revoked, or if its certificate has a name that receivers no longer expect.
     */
    public SigningKey forMessage(long publishedMillis) {
        Entry chosen = current();
        for (int i = entries.size() - 2; i >= 0 && chosen.sinceMillis > publishedMillis; i--) {
            if (entries.get(i).name.equals(chosen.name)) {
                chosen = entries.get(i);
            }
        }
        return chosen.key;
    }

    public @Nullable Entry find(String id) {
        return entries.stream()
                .filter(entry -> entry.key.id().equals(id))
                .findFirst()
                .orElse(null);
    }

    public byte @Nullable [] certificate(String fileName) {
        return entries.stream()
                .map(Entry::key)
                .filter(key -> key.fileName().equals(fileName))
                .map(SigningKey::certificatePem)
                .findFirst()
                .orElse(null);
    }
}
