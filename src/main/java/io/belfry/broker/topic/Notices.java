package io.belfry.broker.topic;

import io.belfry.model.Arn;
import io.belfry.model.Content;
import io.belfry.model.Printable;
import io.belfry.model.Publication;
import io.belfry.policy.access.AccessRequest;
import io.belfry.policy.access.Decision;
import io.belfry.policy.access.Policy;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Builds and checks the messages that the server itself publishes, such as an alarm's. */
public final class Notices {
    private static final Logger LOG = LoggerFactory.getLogger(Notices.class);

    private Notices() {}

    /**
     * Why the topic refuses an alarm or an application's event, or null. Both are in the topic's own account, so only an
     * explicit Deny counts.
     *
     * @param lenient whether a denial is only reported
     */
    public static @Nullable String denial(TopicInfo topic, AccessRequest request, boolean lenient) {
        Policy policy = topic.settings().policy();
        Decision denial = policy == null ? null : policy.denial(request.withResourceTags(topic.tags()));
        if (denial == null) {
            return null;
        }
        String refusal = "is not authorized to perform: SNS:Publish, which is " + denial.describe();
        if (lenient) {
            LOG.warn("Allowing what AWS would not: {}", Printable.of(request.source() + " " + refusal));
        }
        return lenient ? null : refusal;
    }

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
