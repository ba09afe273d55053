package io.belfry.delivery;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import io.belfry.common.crypto.LinkTokens;
import io.belfry.model.Content;
import io.belfry.model.DeliveryForm;
import io.belfry.model.Ids;
import io.belfry.model.Json;
import io.belfry.model.MessageAttribute;
import io.belfry.model.Protocol;
import io.belfry.model.Publication;
import io.vertx.core.Future;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Renders a copy of a message as it leaves: the bare text, or SNS's JSON document around it. */
public final class Envelopes {
    /** Always three decimals: verifiers reformat the timestamp before they check the signature. */
    private static final DateTimeFormatter TIMESTAMP = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd'T'HH:mm:ss.SSS'Z'", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    /** An envelope's size is only estimated, and a buffer that has to grow is copied. */
    private static final int SPARE_BYTES = 256;

    private final Links links;
    private final Function<UUID, Links> bySubscription;
    private final EnvelopeSigner signer;
    private final LinkTokens tokens;

    public Envelopes(Links links, EnvelopeSigner signer, LinkTokens tokens) {
        this(links, subscriptionId -> links, signer, tokens);
    }

    public Envelopes(Links links, Function<UUID, Links> bySubscription, EnvelopeSigner signer, LinkTokens tokens) {
        this.links = links;
        this.bySubscription = bySubscription;
        this.signer = signer;
        this.tokens = tokens;
    }

    public Links links() {
        return links;
    }

    /** In a cluster, these links may lead to another node. */
    public Links linksOf(UUID subscriptionId) {
        return bySubscription.apply(subscriptionId);
    }

    /** The token that this confirmation message carries. */
    public String token(UUID subscriptionId, Publication confirmation) {
        return tokens.issue(subscriptionId, confirmation.timestampMillis());
    }

    public String unsubscribeSecret(UUID subscriptionId) {
        return tokens.unsubscribeSecret(subscriptionId);
    }

    public static String timestamp(long millis) {
        return TIMESTAMP.format(Instant.ofEpochMilli(millis));
    }

    public static String typeOf(DeliveryForm form) {
        return switch (form.style()) {
            case RAW, ENVELOPE -> "Notification";
            case SUBSCRIPTION_CONFIRMATION -> "SubscriptionConfirmation";
            case UNSUBSCRIBE_CONFIRMATION -> "UnsubscribeConfirmation";
        };
    }

    /** The copy as its receiver gets it. With an envelope, the message attributes are only inside the envelope. */
    public Future<Content> render(Content shared, DeliveryForm form) {
        Content content = shared.forProtocol(form.protocol());
        if (form.isRaw()) {
            return Future.succeededFuture(content);
        }
        Envelope envelope = new Envelope(content, form);
        Publication publication = envelope.publication;
        if (!isSigned(publication, form)) {
            return Future.succeededFuture(envelope.render(null));
        }
        boolean ownText = publication.alternatives().containsKey(form.protocol().awsName());
        var subject = new EnvelopeSigner.Subject(
                publication.messageId(), ownText ? form.protocol() : null, envelope.subscribeUrl());
        return signer.sign(subject, publication, envelope::stringToSign).map(envelope::render);
    }

    /** As {@link #render}, for a receiver that has no use for a signature. */
    public Content renderUnsigned(Content shared, DeliveryForm form) {
        Content content = shared.forProtocol(form.protocol());
        return form.isRaw() ? content : new Envelope(content, form).render(null);
    }

    private static boolean isSigned(Publication publication, DeliveryForm form) {
        if (form.isConfirmation()) {
            return true;
        }
        return !publication.source().isFifo()
                && form.protocol() != Protocol.FIREHOSE
                && (form.protocol() != Protocol.SQS || publication.signsForQueues());
    }

    private final class Envelope {
        private final Content content;
        private final DeliveryForm form;
        private final Publication publication;
        private final UUID subscriptionId;
        private final Links ownLinks;
        private final String timestamp;
        /** Only a confirmation has one. */
        private final @Nullable String token;

        Envelope(Content content, DeliveryForm form) {

            this.content = content;
            this.form = form;
            this.publication = content.requirePublication();
            this.subscriptionId = requireNonNull(form.subscriptionId());
            this.ownLinks = linksOf(subscriptionId).in(form.protocol());
            this.timestamp = timestamp(publication.timestampMillis());
            this.token = form.isConfirmation() ? token(subscriptionId, publication) : null;
        }

        byte[] stringToSign() {
            StringBuilder text = new StringBuilder();
            BiConsumer<String, @Nullable String> field = (name, value) -> {
                if (value != null) {
                    text.append(name).append('\n').append(value).append('\n');
                }
            };
            field.accept("Message", new String(content.text(), UTF_8));
            field.accept("MessageId", publication.messageId().toString());
            field.accept("Subject", publication.subject());
            field.accept("SubscribeURL", subscribeUrl());
            field.accept("Timestamp", timestamp);
            field.accept("Token", token);
            field.accept("TopicArn", publication.source().toString());
            field.accept("Type", typeOf(form));
            return text.toString().getBytes(UTF_8);
        }

        Content render(EnvelopeSigner.@Nullable Signed signed) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream(content.envelopeSize() + SPARE_BYTES);
            try (JsonGenerator json = Json.FACTORY.createGenerator(bytes)) {
                json.enable(JsonWriteFeature.COMBINE_UNICODE_SURROGATES_IN_UTF8.mappedFeature());
                json.writeStartObject();
                writeFields(json, signed);
                json.writeEndObject();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            return new Content(bytes.toByteArray(), List.of(), content.senderId(), content.traceHeader(), publication);
        }

        private void writeFields(JsonGenerator json, EnvelopeSigner.@Nullable Signed signed) throws IOException {
            json.writeStringField("Type", typeOf(form));
            json.writeStringField("MessageId", publication.messageId().toString());
            writeIfPresent(
                    json,
                    "SequenceNumber",
                    form.sequenceNumber() == 0 ? null : Ids.sequenceNumber(form.sequenceNumber()));
            writeIfPresent(json, "Token", token);
            json.writeStringField("TopicArn", publication.source().toString());
            writeIfPresent(json, "Subject", publication.subject());
            json.writeFieldName("Message");
            content.writeText(json);
            writeIfPresent(json, "SubscribeURL", subscribeUrl());
            json.writeStringField("Timestamp", timestamp);
            if (signed != null) {
                json.writeStringField("SignatureVersion", Integer.toString(publication.signatureVersion()));
                json.writeStringField("Signature", signed.signature());
                json.writeStringField("SigningCertURL", ownLinks.certificate(signed.certificateFile()));
            }
            if (!form.isConfirmation()) {
                String secret = unsubscribeSecret(subscriptionId);
                json.writeStringField(
                        "UnsubscribeURL", ownLinks.unsubscribe(publication.source(), subscriptionId, secret));
            }
            if (form.replayed()) {
                json.writeBooleanField("Replayed", true);
            }
            if (!content.attributes().isEmpty()) {
                writeAttributes(json);
            }
        }

        private void writeAttributes(JsonGenerator json) throws IOException {
            json.writeObjectFieldStart("MessageAttributes");
            for (MessageAttribute attribute : content.attributes()) {
                json.writeObjectFieldStart(attribute.name());
                json.writeStringField("Type", attribute.dataType());
                if (attribute instanceof MessageAttribute.Text text) {
                    json.writeStringField("Value", text.value());
                } else {
                    json.writeBinaryField("Value", attribute.bytes());
                }
                json.writeEndObject();
            }
            json.writeEndObject();
        }

        private @Nullable String subscribeUrl() {
            return token == null ? null : ownLinks.confirm(publication.source(), token);
        }

        private static void writeIfPresent(JsonGenerator json, String name, @Nullable String value) throws IOException {
            if (value != null) {
                json.writeStringField(name, value);
            }
        }
    }
}
