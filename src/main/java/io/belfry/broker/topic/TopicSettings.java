package io.belfry.broker.topic;

import static io.belfry.broker.topic.AttributeValues.flag;
import static io.belfry.broker.topic.AttributeValues.oneOf;
import static io.belfry.broker.topic.AttributeValues.optional;
import static io.belfry.model.AttributeChanges.show;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.belfry.model.AttributeChanges;
import io.belfry.model.InvalidDocumentException;
import io.belfry.policy.access.Policy;
import io.belfry.policy.retry.TopicDeliveryPolicy;
import io.belfry.storage.AddedAttributes;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A topic's settable attributes. {@link #with} reads them and {@link #attributes} writes them, for the API and for the
 * store alike. Null means never set, and such an attribute does not read back.
 *
 * @param policy null for AWS's default policy
 * @param fifo null for a standard topic
 */
public record TopicSettings(
        String displayName,
        @Nullable Policy policy,
        @Nullable TopicDeliveryPolicy deliveryPolicy,
        @Nullable Integer signatureVersion,
        @Nullable Boolean signQueueEnvelopes,
        @Nullable Integer maximumMessageSize,
        @Nullable ArchivePolicy archive,
        @Nullable String kmsKeyId,
        @Nullable String tracingConfig,
        Feedback feedback,
        @Nullable Fifo fifo) {

    public static final int MAX_NAME_LENGTH = 256;
    public static final int USUAL_MESSAGE_BYTES = 256 << 10;

    private static final int LARGEST_MESSAGE_BYTES = 1 << 20;
    private static final int MAX_DISPLAY_NAME_LENGTH = 100;
    private static final int MAX_POLICY_BYTES = 30 << 10;
    private static final String SIGN_FOR_QUEUES = "Belfry.SignQueueEnvelopes";
    private static final String PER_GROUP = "MessageGroup";

    public record Fifo(boolean contentBased, @Nullable String throughputScope) {
        boolean deduplicatesPerGroup() {
            return PER_GROUP.equals(throughputScope);
        }
    }

    public static TopicSettings defaults(boolean fifo) {
        return new TopicSettings(
                "", null, null, null, null, null, null, null, null, Feedback.NONE, fifo ? new Fifo(false, null) : null);
    }

    public int messageLimit() {
        return requireNonNullElse(maximumMessageSize, USUAL_MESSAGE_BYTES);
    }

    public boolean signsForQueues() {
        return requireNonNullElse(signQueueEnvelopes, true);
    }

    public int effectiveSignatureVersion() {
        return requireNonNullElse(signatureVersion, 1);
    }

    /** @throws InvalidDocumentException for an unknown name or a bad value */
    public TopicSettings with(Map<String, String> attributes) {
        AttributeChanges changes = AddedAttributes.parse(AddedAttributes.Resource.TOPIC, attributes);
        TopicSettings changed = new TopicSettings(
                changes.take("DisplayName", displayName, TopicSettings::parseDisplayName),
                optional(changes, "Policy", policy, TopicSettings::parsePolicy),
                optional(changes, "DeliveryPolicy", deliveryPolicy, TopicDeliveryPolicy::parse),
                optional(changes, "SignatureVersion", signatureVersion, text -> Integer.valueOf(oneOf(text, "1", "2"))),
                optional(
                        changes,
                        SIGN_FOR_QUEUES,
                        signQueueEnvelopes,
                        text -> Boolean.valueOf(oneOf(text.toLowerCase(Locale.ROOT), "true", "false"))),
                optional(
                        changes,
                        "MaximumMessageSize",
                        maximumMessageSize,
                        text -> AttributeValues.number(text, 1024, LARGEST_MESSAGE_BYTES, "bytes")),
                optional(changes, archiveAttribute(), archive, ArchivePolicy::parse),
                optional(changes, "KmsMasterKeyId", kmsKeyId, text -> text),
                optional(changes, "TracingConfig", tracingConfig, text -> oneOf(text, "PassThrough", "Active")),
                feedback.with(changes),
                fifo == null ? null : changedFifo(fifo, changes));
        if ("ArchivePolicy".equals(changes.unknownName())) {
            throw new InvalidDocumentException(
                    "AttributeName Reason: ArchivePolicy is for FIFO topics. A standard topic takes Belfry.ArchivePolicy");
        }
        AttributeValues.refuseUnknown(changes);
        return changed;
    }

    public Map<String, String> attributes() {
        Map<String, String> all = new LinkedHashMap<>();
        all.put("DisplayName", displayName);
        show(all, "Policy", policy, Policy::json);
        show(all, "DeliveryPolicy", deliveryPolicy, TopicDeliveryPolicy::json);
        show(all, "SignatureVersion", signatureVersion, String::valueOf);
        show(all, SIGN_FOR_QUEUES, signQueueEnvelopes, String::valueOf);
        show(all, "MaximumMessageSize", maximumMessageSize, String::valueOf);
        show(all, archiveAttribute(), archive, ArchivePolicy::json);
        show(all, "KmsMasterKeyId", kmsKeyId, text -> text);
        show(all, "TracingConfig", tracingConfig, text -> text);
        feedback.showIn(all);
        if (fifo != null) {
            all.put("ContentBasedDeduplication", Boolean.toString(fifo.contentBased));
            show(all, "FifoThroughputScope", fifo.throughputScope, text -> text);
        }
        return all;
    }

    public String archiveAttribute() {
        return fifo == null ? "Belfry.ArchivePolicy" : "ArchivePolicy";
    }

    private static Fifo changedFifo(Fifo current, AttributeChanges changes) {
        Fifo changed = new Fifo(
                flag(changes, "ContentBasedDeduplication", current.contentBased),
                optional(
                        changes,
                        "FifoThroughputScope",
                        current.throughputScope,
                        text -> oneOf(text, "Topic", PER_GROUP)));
        if (current.deduplicatesPerGroup() && !changed.deduplicatesPerGroup()) {
            throw AttributeValues.invalid("FifoThroughputScope", "Cannot be changed back from " + PER_GROUP + ".");
        }
        return changed;
    }

    private static String parseDisplayName(String text) {
        if (text.codePointCount(0, text.length()) > MAX_DISPLAY_NAME_LENGTH
                || text.chars().anyMatch(Character::isISOControl)) {
            throw AttributeValues.invalid(
                    "DisplayName",
                    "Must be at most " + MAX_DISPLAY_NAME_LENGTH + " characters, with no control characters.");
        }
        return text;
    }

    private static Policy parsePolicy(String text) {
        Policy policy = Policy.parse(text);
        if (policy.json().getBytes(UTF_8).length > MAX_POLICY_BYTES) {
            throw new InvalidDocumentException("Must be at most " + MAX_POLICY_BYTES + " bytes.");
        }
        return policy;
    }
}
