package io.belfry.storage;

import static java.util.Objects.requireNonNull;

import io.belfry.common.crypto.Sealer;
import io.belfry.model.Arn;
import io.belfry.model.Content;
import io.belfry.model.MessageAttribute;
import io.belfry.model.Publication;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A message's content: in clear, sealed, or both. Event loops seal a body before a shard sees it and open it
 * afterwards, so the shard's thread usually spends nothing on encryption. Threads may race to open it, which is
 * harmless.
 */
public sealed class Body permits LockedBody {
    private static final int METADATA_BYTES = 256;

    private final Sealer sealer;
    private final byte @Nullable [] sealed;
    private final int formatVersion;
    private @Nullable Content content;

    Body(Body other) {
        this(other.sealer, other.sealed, other.content, other.formatVersion);
    }

    Body(Sealer sealer, byte @Nullable [] sealed, @Nullable Content content) {
        this(sealer, sealed, content, Format.FIRST);
    }

    private Body(Sealer sealer, byte @Nullable [] sealed, @Nullable Content content, int formatVersion) {
        this.formatVersion = formatVersion;
        this.sealer = sealer;
        this.sealed = sealed;
        this.content = content;
    }

    public static Body seal(Content content, Sealer sealer) {
        RecordWriter out = encode(content);
        return new Body(sealer, out.sealedBy(sealer), content, out.formatVersion());
    }

    public static Body stored(byte[] sealed, Sealer sealer) {
        return sealed[0] == LockedBody.MARK ? LockedBody.decode(sealed, sealer) : new Body(sealer, sealed, null);
    }

    public Content content() {
        Content known = content;
        if (known == null) {
            known = decode(new RecordReader(sealer.open(requireNonNull(sealed))));
            content = known;
        }
        return known;
    }

    /** Where and when it was published, with its ids. A {@link LockedBody} gives this without its KMS key. */
    public Publication publication() {
        return content().requirePublication();
    }

    /** Null for a message that was sent to a queue. */
    public @Nullable Arn topic() {
        Publication publication = content().publication();
        return publication == null ? null : publication.source();
    }

    /** Seals other content under the same encryption key as this body. */
    public Body sealAlike(Content other) {
        return seal(other, sealer);
    }

    public byte[] sealed() {
        return sealed == null ? encode(requireNonNull(content)).sealedBy(sealer) : sealed;
    }

    /** The bytes to store. Unlike {@link #sealed}, they have nothing in clear that could reveal the message. */
    public byte[] toRecord(Sealer serverKey) {
        return sealed();
    }

    /**
     * Checks that the body's format may be written now. Bodies are encoded outside a turn, where that is not enforced.
     */
    public void checkWritable() {
        WritableFormat.check(formatVersion, "A message");
    }

    /** The same body, either in clear or sealed but not both, to save memory. */
    public Body compact() {
        return content == null ? this : new Body(sealer, null, content);
    }

    /** About how much room the body takes, on disk or in memory. */
    public int weight() {
        return sealed == null ? requireNonNull(content).totalSize() + METADATA_BYTES : sealed.length;
    }

    private static RecordWriter encode(Content content) {
        RecordWriter out = new RecordWriter(content.size() + METADATA_BYTES)
                .bytes(content.text())
                .number(content.attributes().size());
        for (MessageAttribute attribute : content.attributes()) {
            out.text(attribute.name()).text(attribute.dataType());
            out.flag(attribute instanceof MessageAttribute.Binary).bytes(attribute.bytes());
        }
        Publication publication = content.publication();
        out.text(content.senderId()).optionalText(content.traceHeader()).flag(publication != null);
        if (publication != null) {
            out.arn(publication.source())
                    .uuid(publication.messageId())
                    .number(publication.timestampMillis())
                    .optionalText(publication.subject())
                    .number(publication.signatureVersion())
                    .flag(publication.signsForQueues())
                    .optionalText(publication.group())
                    .optionalText(publication.deduplicationId())
                    .number(publication.alternatives().size());
            publication.alternatives().forEach((key, text) -> out.text(key).bytes(text));
        }
        return out;
    }

    private static Content decode(RecordReader in) {
        byte[] text = in.bytes();
        List<MessageAttribute> attributes = new ArrayList<>();
        for (int left = in.integer(); left > 0; left--) {
            String name = in.text();
            String type = in.text();
            attributes.add(
                    in.flag()
                            ? new MessageAttribute.Binary(name, type, in.bytes())
                            : new MessageAttribute.Text(name, type, in.text()));
        }
        return new Content(text, attributes, in.text(), in.optionalText(), in.flag() ? decodePublication(in) : null);
    }

    private static Publication decodePublication(RecordReader in) {
        return new Publication(
                in.arn(),
                in.uuid(),
                in.number(),
                in.optionalText(),
                in.integer(),
                in.flag(),
                in.optionalText(),
                in.optionalText(),
                decodeAlternatives(in));
    }

    private static Map<String, byte[]> decodeAlternatives(RecordReader in) {
        Map<String, byte[]> alternatives = new HashMap<>();
        for (int left = in.integer(); left > 0; left--) {
            alternatives.put(in.text(), in.bytes());
        }
        return alternatives;
    }
}
