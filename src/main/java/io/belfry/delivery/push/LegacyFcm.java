package io.belfry.delivery.push;

import static io.belfry.delivery.push.PayloadRules.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.belfry.model.InvalidDocumentException;
import io.belfry.model.Json;
import java.util.List;
import java.util.Map;

/** Puts a payload of FCM's retired API, which most SNS callers still write, into the form of HTTP v1. */
final class LegacyFcm {
    private static final List<String> COMMON = List.of("title", "body", "image");
    private static final List<String> ANDROID =
            List.of("icon", "color", "sound", "tag", "click_action", "body_loc_key", "title_loc_key");
    private static final Map<String, String> APPLE = Map.of("sound", "sound", "click_action", "category");
    private static final Map<String, String> APPLE_ALERT =
            Map.of("subtitle", "subtitle", "body_loc_key", "loc-key", "title_loc_key", "title-loc-key");

    private final ObjectNode message;

    private LegacyFcm(ObjectNode message) {
        this.message = message;
    }

    static ObjectNode convert(ObjectNode legacy) {
        if (!legacy.has("notification") && !legacy.has("data")) {
            throw new InvalidDocumentException(
                    "Notification is malformed: it needs fcmV1Message, notification or data");
        }
        ObjectNode request = Json.object();
        if (legacy.path("dry_run").asBoolean()) {
            request.put("validate_only", true);
        }
        LegacyFcm converter = new LegacyFcm(request.putObject("message"));
        within(legacy, "data").properties().forEach(pair -> converter.addDataField(pair.getKey(), pair.getValue()));
        within(legacy, "notification")
                .properties()
                .forEach(pair -> converter.addNotificationField(pair.getKey(), pair.getValue()));
        legacy.properties().forEach(pair -> converter.addOption(pair.getKey(), pair.getValue()));
        return request;
    }

    /** HTTP v1 accepts only strings as data values. */
    private void addDataField(String name, JsonNode value) {
        within(message, "data").put(name, value.isTextual() ? value.textValue() : Json.write(value));
    }

    private void addNotificationField(String name, JsonNode value) {
        if (COMMON.contains(name)) {
            within(message, "notification").set(name, value);
        }
        if (ANDROID.contains(name)) {
            within(message, "android", "notification").set(name, value);
        }
        if (APPLE.containsKey(name)) {
            aps().set(APPLE.get(name), value);
        }
        if (APPLE_ALERT.containsKey(name)) {
            within(aps(), "alert").set(APPLE_ALERT.get(name), value);
        }
        switch (name) {
            case "android_channel_id" ->
                within(message, "android", "notification").set("channel_id", value);
            case "badge" -> aps().put("badge", value.asInt());
            case "icon" -> within(message, "webpush", "notification").set(name, value);
            case "body_loc_args", "title_loc_args" -> {
                // The old API took the array as a string too.
                JsonNode arguments = value.isTextual() ? Json.parse(value.textValue()) : value;
                within(message, "android", "notification").set(name, arguments);
                within(aps(), "alert").set(name.startsWith("body") ? "loc-args" : "title-loc-args", arguments);
            }
            default -> {}
        }
    }

    private void addOption(String name, JsonNode value) {
        switch (name) {
            case "time_to_live" -> within(message, "android").put("ttl", value.asText() + "s");
            case "restricted_package_name" -> within(message, "android").set(name, value);
            case "collapse_key" -> {
                within(message, "android").set(name, value);
                within(message, "apns", "headers").set("apns-collapse-id", value);
            }
            case "priority" -> {
                boolean high = value.asText().equalsIgnoreCase("high") || value.asInt() == 10;
                within(message, "android").put(name, high ? "high" : "normal");
                within(message, "apns", "headers").put("apns-priority", high ? "10" : "5");
            }
            case "content_available", "mutable_content" -> aps().put(name.replace('_', '-'), value.asBoolean() ? 1 : 0);
            default -> {}
        }
    }

    private ObjectNode aps() {
        return within(message, "apns", "payload", "aps");
    }
}
