package io.belfry.broker.topic;

import com.fasterxml.jackson.databind.JsonNode;
import io.belfry.model.Json;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How long a topic archives its messages.
 *
 * @param json the text as it was given, since tools compare what they read back
 */
public record ArchivePolicy(int retentionDays, String json) {
    private static final String RETENTION = "MessageRetentionPeriod";

    /** Null for an empty object, which turns the archive off. */
    static @Nullable ArchivePolicy parse(String text) {
        JsonNode document = AttributeValues.object(text, RETENTION);
        return document.isEmpty()
                ? null
                : new ArchivePolicy(
                        AttributeValues.number(document.path(RETENTION).asText(), 1, 365, "days"),
                        Json.write(document));
    }

    public long retentionMillis() {
        return Duration.ofDays(retentionDays).toMillis();
    }
}
