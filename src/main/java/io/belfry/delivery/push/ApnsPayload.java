package io.belfry.delivery.push;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.belfry.broker.mobile.Platform;
import io.belfry.delivery.provider.ReservedAttributes;
import io.belfry.model.Content;
import io.belfry.model.Json;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A notification for APNs, with the values of its headers.
 *
 * @param topic the {@code apns-topic}, or null for the application's bundle id
 */
record ApnsPayload(
        UUID id,
        String json,
        Lifetime lifetime,
        String pushType,
        String priority,
        @Nullable String topic,
        @Nullable String collapseId)
        implements Payload {
    static final String VOIP = "voip";

    private static final int MAX_BYTES = 4096;
    private static final int MAX_VOIP_BYTES = 5120;
    private static final String BACKGROUND = "background";
    private static final Pattern NAME = Pattern.compile("[\\w.-]{1,255}");
    private static final Pattern PRIORITY = Pattern.compile("1|5|10");
    private static final Pattern COLLAPSE_ID = Pattern.compile("\\p{Graph}(?:\\p{Print}{0,62}\\p{Graph})?");

    /** @param structured whether the text is the payload itself, and not the words of an alert */
    static ApnsPayload of(Content message, Platform platform, String text, boolean structured) {
        ObjectNode document = structured ? PayloadRules.parse(text) : Json.object();
        if (!structured) {
            document.putObject("aps").put("alert", text);
        }
        String json = structured ? text : Json.write(document);
        String pushType = requireNonNullElse(
                attribute(message, platform, "PUSH_TYPE", NAME, "a push type, such as alert"),
                platform.name().contains("VOIP") ? VOIP : isSilent(document.path("aps")) ? BACKGROUND : "alert");
        PayloadRules.checkSize(json.getBytes(UTF_8).length, pushType.equals(VOIP) ? MAX_VOIP_BYTES : MAX_BYTES);
        return new ApnsPayload(
                message.requirePublication().messageId(),
                json,
                Lifetime.of(message, null, platform.name(), "APNS"),
                pushType,
                requireNonNullElse(
                        attribute(message, platform, "PRIORITY", PRIORITY, "1, 5 or 10"),
                        pushType.equals(BACKGROUND) ? "5" : "10"),
                attribute(message, platform, "TOPIC", NAME, "a bundle id"),
                attribute(message, platform, "COLLAPSE_ID", COLLAPSE_ID, "1 to 64 ASCII characters"));
    }

    @Override
    public String render(String token, long nowMillis) {
        return json;
    }

    private static boolean isSilent(JsonNode aps) {
        return aps.path("content-available").asInt() == 1
                && Stream.of("alert", "badge", "sound").noneMatch(aps::has);
    }

    private static @Nullable String attribute(
            Content message, Platform platform, String name, Pattern syntax, String expected) {
        String own =
                ReservedAttributes.read(message, PayloadRules.ATTRIBUTES + platform + '.' + name, syntax, expected);
        return own != null
                ? own
                : ReservedAttributes.read(message, PayloadRules.ATTRIBUTES + "APNS." + name, syntax, expected);
    }
}
