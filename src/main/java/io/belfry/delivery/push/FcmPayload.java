package io.belfry.delivery.push;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.belfry.model.Content;
import io.belfry.model.InvalidDocumentException;
import io.belfry.model.Json;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** @param request for FCM's HTTP v1 API, still without its token and its time to live */
record FcmPayload(ObjectNode request, Lifetime lifetime) implements Payload {
    private static final int MAX_BYTES = 4096;
    private static final Pattern DURATION = Pattern.compile("([0-9]{1,10})(?:\\.[0-9]{1,9})?s");

    /**
     * @param structured whether the text is the payload itself; if not, the app gets it as the data field
     *     {@code default}
     */
    static FcmPayload of(Content content, String text, boolean structured) {
        ObjectNode request = Json.object();
        if (structured) {
            ObjectNode given = PayloadRules.parse(text);
            request = given.has("fcmV1Message") ? PayloadRules.within(given, "fcmV1Message") : LegacyFcm.convert(given);
        } else {
            PayloadRules.within(request, "message", "data").put("default", text);
        }
        // Only the platform endpoint may choose the recipient.
        ObjectNode message = PayloadRules.within(request, "message").remove(List.of("token", "topic", "condition"));
        PayloadRules.checkSize(sizeOf(message.path("data")) + sizeOf(message.path("notification")), MAX_BYTES);
        PayloadRules.within(message, "apns", "headers");
        PayloadRules.within(message, "webpush", "headers");
        return new FcmPayload(
                request,
                Lifetime.of(
                        content,
                        secondsOf(PayloadRules.within(message, "android").path("ttl")),
                        "FCM",
                        "GCM"));
    }

    @Override
    public String render(String token, long nowMillis) {
        ObjectNode copy = request.deepCopy();
        ObjectNode message = PayloadRules.within(copy, "message").put("token", token);
        long left = Math.min(lifetime.secondsLeft(nowMillis), Lifetime.USUAL_SECONDS);
        PayloadRules.within(message, "android").put("ttl", left + "s");
        limit(PayloadRules.within(message, "apns", "headers"), "apns-expiration", lifetime.expiration());
        limit(PayloadRules.within(message, "webpush", "headers"), "TTL", Long.toString(left));
        return Json.write(copy);
    }

    private void limit(ObjectNode headers, String name, String value) {
        if (lifetime.fromAttribute() || !headers.has(name)) {
            headers.put(name, value);
        }
    }

    private static @Nullable Long secondsOf(JsonNode ttl) {
        if (ttl.isMissingNode() || ttl.isNull()) {
            return null;
        }
        Matcher duration = DURATION.matcher(ttl.asText());
        if (!duration.matches()) {
            throw new InvalidDocumentException(
                    "Notification is malformed: its time to live must be seconds, such as \"3600s\" for android.ttl");
        }
        return Long.valueOf(duration.group(1));
    }

    /** FCM's size limit counts only the names and values of the fields. */
    private static int sizeOf(JsonNode pairs) {
        return pairs.properties().stream()
                .mapToInt(pair -> (pair.getKey() + pair.getValue().asText()).getBytes(UTF_8).length)
                .sum();
    }
}
