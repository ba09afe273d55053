package io.belfry.model;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A message as its sender gave it. It is immutable, is stored once, and is shared by all its copies. Values that need a
 * pass over the text are computed on first use. Threads may race to do so, and get the same value.
 */
public final class Content {
    /** The envelope's fixed part: field names, ids, the signature and two links. */
    private static final int ENVELOPE_OVERHEAD_BYTES = 800;

    private final byte[] text;
    private final List<MessageAttribute> attributes;
    private final String senderId;
    private final @Nullable String traceHeader;
    private final @Nullable Publication publication;
    private final int size;
    private final int totalSize;

    private @Nullable String md5;
    private @Nullable TextScan scan;

    /** @param text valid UTF-8 */
    public Content(
            byte[] text,
            List<MessageAttribute> attributes,
            String senderId,
            @Nullable String traceHeader,
            @Nullable Publication publication) {
        this.text = text;
        this.attributes = attributes;
        this.senderId = senderId;
        this.traceHeader = traceHeader;
        this.publication = publication;
        this.size = text.length + sizeOf(attributes);
        int total = size;
        if (publication != null) {
            for (byte[] alternative : publication.alternatives().values()) {
                total += alternative.length;
            }
        }
        this.totalSize = total;
    }

    public static int sizeOf(List<MessageAttribute> attributes) {
        int size = 0;
        for (MessageAttribute attribute : attributes) {
            size += attribute.size();
        }
        return size;
    }

    public byte[] text() {
        return text;
    }

    public List<MessageAttribute> attributes() {
        return attributes;
    }

    /** Null if it has no such attribute, or a binary one. */
    public @Nullable String textAttribute(String name) {
        for (MessageAttribute attribute : attributes) {
            if (attribute instanceof MessageAttribute.Text given && given.name().equals(name)) {
                return given.value();
            }
        }
        return null;
    }

    public String senderId() {
        return senderId;
    }

    public @Nullable String traceHeader() {
        return traceHeader;
    }

    /** Null for a message that was sent straight to a queue. */
    public @Nullable Publication publication() {
        return publication;
    }

    public Publication requirePublication() {
        return requireNonNull(publication, "the message was not published");
    }

    /** The size that AWS's limits count: the text, and each attribute's name, type and value. */
    public int size() {
        return size;
    }

    /** The size including the alternative texts for each protocol. */
    public int totalSize() {
        return totalSize;
    }

    /** The message as subscribers of this protocol see it. */
    public Content forProtocol(Protocol protocol) {
        byte[] own = publication == null ? null : publication.alternatives().get(protocol.awsName());
        return own == null ? this : new Content(own, attributes, senderId, traceHeader, publication);
    }

    public Content withoutText() {
        Publication p = requirePublication();
        Publication bare = new Publication(
                p.source(),
                p.messageId(),
                p.timestampMillis(),
                p.subject(),
                p.signatureVersion(),
                p.signsForQueues(),
                p.group(),
                p.deduplicationId(),
                Map.of());
        return new Content(new byte[0], attributes, senderId, traceHeader, bare);
    }

    /** The size of a copy in this form, as a queue's limit counts it. */
    public int sizeAs(DeliveryForm form) {
        return form.isRaw()
                ? forProtocol(form.protocol()).size()
                : forProtocol(form.protocol()).envelopeSize();
    }

    public String md5() {
        String known = md5;
        if (known == null) {
            known = Digests.md5Hex(text);
            md5 = known;
        }
        return known;
    }

    public TextScan scan() {
        TextScan known = scan;
        if (known == null) {
            known = TextScan.of(text);
            scan = known;
        }
        return known;
    }

    /** Writes the text as a JSON string. Text that is known to need no escapes is copied as it is. */
    public void writeText(JsonGenerator json) throws IOException {
        TextScan known = scan;
        if (known != null && known.jsonEscapeBytes() == 0) {
            json.writeRawUTF8String(text, 0, text.length);
        } else {
            json.writeUTF8String(text, 0, text.length);
        }
    }

    /** Estimates the size of the JSON envelope without rendering it. */
    public int envelopeSize() {
        return size + scan().jsonEscapeBytes() + ENVELOPE_OVERHEAD_BYTES;
    }
}
