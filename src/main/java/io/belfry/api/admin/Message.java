package io.belfry.api.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.delivery.Envelopes;
import io.belfry.model.Content;
import io.belfry.model.MessageAttribute;
import io.belfry.model.Publication;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A published message, as the admin API shows it.
 *
 * @param text empty if the message was too large for the trace buffer
 */
public record Message(
        String messageId,
        String publishedAt,
        @Nullable String subject,
        @Nullable String group,
        @Nullable String deduplicationId,
        Map<String, Attribute> attributes,
        String text) {

    /** @param value in Base64 if the type is Binary */
    public record Attribute(String type, String value) {}

    static Message of(Content content) {
        Publication publication = content.requirePublication();
        return new Message(
                publication.messageId().toString(),
                Envelopes.timestamp(publication.timestampMillis()),
                publication.subject(),
                publication.group(),
                publication.deduplicationId(),
                attributesOf(content),
                new String(content.text(), UTF_8));
    }

    static Map<String, Attribute> attributesOf(Content content) {
        Map<String, Attribute> attributes = new LinkedHashMap<>();
        for (MessageAttribute attribute : content.attributes()) {
            String value = attribute instanceof MessageAttribute.Text text
                    ? text.value()
                    : Base64.getEncoder().encodeToString(attribute.bytes());
            attributes.put(attribute.name(), new Attribute(attribute.dataType(), value));
        }
        return attributes;
    }
}
