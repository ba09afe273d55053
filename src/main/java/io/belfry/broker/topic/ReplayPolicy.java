package io.belfry.broker.topic;

import com.fasterxml.jackson.databind.JsonNode;
import io.belfry.model.InvalidDocumentException;
import io.belfry.model.Json;
import io.belfry.model.Times;
import org.jspecify.annotations.Nullable;

/**
 * Which archived messages a subscription wants again.
 *
 * @param endMillis null to catch up and go live; otherwise the subscription stays paused afterwards
 */
public record ReplayPolicy(long startMillis, @Nullable Long endMillis, String json) {
    private static final String START = "StartingPoint";
    private static final String END = "EndingPoint";

    /** Null for an empty object. */
    static @Nullable ReplayPolicy parse(String text) {
        JsonNode document = AttributeValues.object(text, "PointType", START, END);
        if (document.isEmpty()) {
            return null;
        }
        if (!document.path("PointType").asText().equals("Timestamp")) {
            throw new InvalidDocumentException("PointType must be Timestamp.");
        }
        long start = time(document, START);
        Long end = document.hasNonNull(END) ? time(document, END) : null;
        if (end != null && end < start) {
            throw new InvalidDocumentException(END + " must not be before " + START + ".");
        }
        return new ReplayPolicy(start, end, Json.write(document));
    }

    private static long time(JsonNode document, String member) {
        String text = document.path(member).asText();
        Long time = Times.tryParse(text);
        if (time == null) {
            throw new InvalidDocumentException(
                    "Invalid " + member + " value [" + text + "]. Must be a time such as 2027-01-31T12:00:00.000Z.");
        }
        return time;
    }
}
