package io.belfry.common.model;

import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What SNS knows of a message beside its text.
 *
 * @param source the topic; for a direct publish, one of the server's own
 * @param signsForQueues false where the topic leaves the signature off envelopes that go to queues
 * @param alternatives the texts that {@code MessageStructure=json} gives under other keys than {@code default}
 */
public record Publication(
        Arn source,
        UUID messageId,
        long timestampMillis,
        @Nullable String subject,
        int signatureVersion,
        boolean signsForQueues,
        @Nullable String group,
        @Nullable String deduplicationId,
        Map<String, byte[]> alternatives) {

    /** What a queue reports as the sender of a message that a topic delivered. */
    public static final String SENDER_ID = "sns.amazonaws.com";
}
