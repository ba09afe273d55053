package io.belfry.api.sns;

import static io.belfry.broker.topic.SnsErrors.invalid;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.belfry.api.Call;
import io.belfry.broker.mobile.ApplicationArn;
import io.belfry.broker.topic.DirectTopic;
import io.belfry.broker.topic.Topic;
import io.belfry.broker.topic.TopicInfo;
import io.belfry.broker.topic.TopicSettings;
import io.belfry.broker.topic.TopicView;
import io.belfry.common.crypto.KeyWrap;
import io.belfry.common.wire.Output;
import io.belfry.common.wire.Params;
import io.belfry.model.Accepted;
import io.belfry.model.Arn;
import io.belfry.model.Characters;
import io.belfry.model.Content;
import io.belfry.model.Digests;
import io.belfry.model.Ids;
import io.belfry.model.InvalidDocumentException;
import io.belfry.model.Json;
import io.belfry.model.MessageAttribute;
import io.belfry.model.Publication;
import io.belfry.model.TextScan;
import io.belfry.storage.Body;
import io.belfry.storage.LockedBody;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** The parameters of Publish or of one batch entry. */
final class PublishInput {
    private static final int MAX_SUBJECT_LENGTH = 100;
    private static final String DEFAULT = "default";

    private final Call call;
    private final Params params;
    private final String message;
    private final byte[] text;
    private final List<MessageAttribute> attributes;
    /** When the message is to be delivered, or null for at once. */
    private final @Nullable DeliveryTime due;

    /**
     * A message that is already encrypted and matched against the filters, so that the shard only has to fan it out.
     */
    record Outgoing(
            Body body, TopicView.Matches matches, @Nullable DeliveryTime due) {
        Accepted publishTo(Topic topic) {
            return due == null ? topic.publish(body, matches) : due.publish(body, topic);
        }

        static void writeAnswer(Output out, Accepted accepted) {
            out.text("MessageId", accepted.messageId().toString());
            out.text("SequenceNumber", accepted.sequenceText());
        }
    }

    /** @param path where the parameters are in the request */
    PublishInput(Call call, Params params, String path) {
        this.call = call;
        this.params = params;
        String given = params.text("Message");
        if (given == null) {
            throw Sns.mustNotBeNull(path + "message");
        }
        if (given.isEmpty()) {
            throw invalid("Empty message");
        }
        this.message = given;
        this.text = given.getBytes(UTF_8);
        List<MessageAttribute> all = PublishedAttributes.read(params, path);
        this.due = all.isEmpty() ? null : DeliveryTime.of(all, call.nowMillis());
        this.attributes = due == null
                ? all
                : all.stream().filter(each -> !DeliveryTime.isMeantBy(each)).toList();
    }

    int size() {
        return text.length + Content.sizeOf(attributes);
    }

    Outgoing prepareFor(TopicView topic, @Nullable KeyWrap keyWrap) {
        TopicInfo info = topic.info();
        Content content = contentFor(info.arn(), info.settings());
        // Queues need this scan on the shard's thread, so compute it here to keep the work off that thread.
        content.scan();
        Body body = keyWrap == null
                ? Body.seal(content, call.backend().keyring().sealer())
                : LockedBody.under(keyWrap, content);
        return new Outgoing(body, topic.match(content), due);
    }

    /** @param source the topic, which may be a direct one */
    Content contentFor(Arn source, TopicSettings settings) {
        if (size() > settings.messageLimit()) {
            throw invalid("Message too long");
        }
        if (due != null && (source.isFifo() || DirectTopic.is(source))) {
            throw DeliveryTime.unsupported();
        }
        Map<String, byte[]> texts = structuredTexts(source);
        byte[] main = texts.isEmpty() ? text : requireNonNull(texts.remove(DEFAULT));
        String group = group(settings);
        Publication publication = new Publication(
                source,
                Ids.random(ThreadLocalRandom.current()),
                call.nowMillis(),
                subject(),
                settings.effectiveSignatureVersion(),
                settings.signsForQueues(),
                group,
                deduplicationId(settings),
                texts);
        return new Content(
                main, attributes, Publication.SENDER_ID, call.transport().traceHeader(), publication);
    }

    /** The texts of {@code MessageStructure=json} by protocol or platform, or none for a plain message. */
    private Map<String, byte[]> structuredTexts(Arn source) {
        String structure = params.text("MessageStructure");
        // SDK examples pass "string" for a plain message, and AWS lets them.
        if (!"json".equalsIgnoreCase(structure)) {
            return Map.of();
        }
        JsonNode document;
        try {
            document = Json.parse(message);
        } catch (InvalidDocumentException e) {
            throw invalid("Message Structure - JSON message body failed to parse");
        }
        Map<String, byte[]> texts = new HashMap<>();
        for (Map.Entry<String, JsonNode> member : document.properties()) {
            String value = member.getValue().textValue();
            if (value != null && Characters.loneSurrogate(value) != TextScan.NONE) {
                throw invalid("Message Structure - The entry " + member.getKey() + " has half of a surrogate pair");
            }
            if (value != null) {
                texts.put(member.getKey(), value.getBytes(UTF_8));
            }
        }
        if (DirectTopic.isForPush(source)) {
            // A direct push needs no default text if there is one for its platform.
            String platform = ApplicationArn.parse(source).platform().name();
            texts.computeIfAbsent(DEFAULT, absent -> texts.get(platform));
        }
        if (!texts.containsKey(DEFAULT)) {
            throw invalid("Message Structure - No default entry in JSON message body");
        }
        return texts;
    }

    private @Nullable String subject() {
        String subject = params.text("Subject");
        if (subject != null
                && (subject.isEmpty()
                        || subject.codePointCount(0, subject.length()) > MAX_SUBJECT_LENGTH
                        || subject.chars().anyMatch(Character::isISOControl))) {
            throw invalid(
                    "Subject Reason: It must be 1 to 100 characters long, with no line breaks or control characters");
        }
        return subject;
    }

    private @Nullable String group(TopicSettings settings) {
        String group = token("MessageGroupId");
        if (group == null && settings.fifo() != null) {
            throw invalid("The MessageGroupId parameter is required for FIFO topics");
        }
        return group;
    }

    private @Nullable String deduplicationId(TopicSettings settings) {
        String id = token("MessageDeduplicationId");
        TopicSettings.Fifo fifo = settings.fifo();
        if (fifo == null && id != null) {
            throw invalid("MessageDeduplicationId Reason: The request includes MessageDeduplicationId parameter "
                    + "that is not valid for this topic type");
        }
        if (fifo == null || id != null) {
            return id;
        }
        if (!fifo.contentBased()) {
            throw invalid(
                    "The topic should either have ContentBasedDeduplication enabled or MessageDeduplicationId provided explicitly");
        }
        return Digests.sha256Hex(text);
    }

    private @Nullable String token(String name) {
        String value = params.text(name);
        if (value != null && !Ids.isToken(value)) {
            throw invalid(name + " Reason: " + name
                    + " can only include alphanumeric and punctuation characters. 1 to 128 in length.");
        }
        return value;
    }
}
