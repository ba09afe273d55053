package io.belfry.broker.mobile;

import static io.belfry.broker.topic.SnsErrors.invalid;
import static io.belfry.model.AttributeChanges.show;

import io.belfry.model.AttributeChanges;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A platform endpoint: one installation of an application. Only Baidu uses the channel and the user. */
public record Device(
        UUID id,
        String token,
        boolean enabled,
        @Nullable String userData,
        @Nullable String channelId,
        @Nullable String userId) {
    private static final int MAX_TOKEN_BYTES = 4096;
    private static final int MAX_TEXT_BYTES = 2048;

    static Device blank(UUID id) {
        return new Device(id, "", true, null, null, null);
    }

    static Device decode(RecordReader in) {
        return new Device(in.uuid(), in.text(), in.flag(), in.optionalText(), in.optionalText(), in.optionalText());
    }

    RecordWriter encode() {
        return new RecordWriter()
                .uuid(id)
                .text(token)
                .flag(enabled)
                .optionalText(userData)
                .optionalText(channelId)
                .optionalText(userId);
    }

    Device with(Map<String, String> attributes) {
        AttributeChanges changes = new AttributeChanges(attributes);
        String changedToken = PushAttributes.text(changes, "Token", token, MAX_TOKEN_BYTES);
        if (changedToken == null) {
            throw invalid("Token Reason: cannot be empty");
        }
        Device changed = new Device(
                id,
                changedToken,
                PushAttributes.enabled(changes, enabled),
                PushAttributes.text(changes, "CustomUserData", userData, MAX_TEXT_BYTES),
                PushAttributes.text(changes, "ChannelId", channelId, MAX_TEXT_BYTES),
                PushAttributes.text(changes, "UserId", userId, MAX_TEXT_BYTES));
        PushAttributes.refuseUnknown(changes);
        return changed;
    }

    public Map<String, String> attributes() {
        Map<String, String> listing = new LinkedHashMap<>();
        listing.put("Enabled", Boolean.toString(enabled));
        listing.put("Token", token);
        show(listing, "CustomUserData", userData, String::valueOf);
        show(listing, "ChannelId", channelId, String::valueOf);
        show(listing, "UserId", userId, String::valueOf);
        return listing;
    }
}
