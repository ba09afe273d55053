package io.belfry.model;

import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The SNS metadata of a published message.
 *
 * @param source the topic's ARN; for a direct publish, an ARN that the server supplies
 * @param signsForQueues false where the topic leaves the signature off envelopes that go to queues
 * @param alternatives the texts that {@code MessageStructure=json} gives under names other than {@code default}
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
