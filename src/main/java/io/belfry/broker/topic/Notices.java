package io.belfry.broker.topic;

import io.belfry.common.model.Arn;
import io.belfry.common.model.Content;
import io.belfry.common.model.Publication;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Messages that the server itself writes. */
public final class Notices {
    private Notices() {}

    public static Content of(
            Arn topic, TopicSettings settings, UUID id, long nowMillis, @Nullable String subject, byte[] text) {
        Publication publication = new Publication(
                topic,
                id,
                nowMillis,
                subject,
                settings.effectiveSignatureVersion(),
                settings.signsForQueues(),
                null,
                null,
                Map.of());
        return new Content(text, List.of(), Publication.SENDER_ID, null, publication);
    }
}
