package io.belfry.storage;

import static java.util.Objects.requireNonNull;

import io.belfry.common.crypto.KeyWrap;
import io.belfry.common.crypto.Primitives;
import io.belfry.common.crypto.Sealer;
import io.belfry.model.Arn;
import io.belfry.model.Content;
import io.belfry.model.Invariant;
import io.belfry.model.Publication;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A body that is encrypted under a KMS key. Its content is sealed with a data key that is made for this one message. A
 * <i>lock</i> is that data key, wrapped by the KMS key. A topic's body carries its lock. In a queue, each copy has its
 * own lock in its header, so queues with different KMS keys still share one ciphertext.
 *
 * <p>A body that comes from the store or the cache is closed. Only its {@link #publication} can be read until
 * {@code KmsCipher} opens it.
 */
public final class LockedBody extends Body {
    /** The first byte of a stored locked body. A body under the server's data key starts with 0. */
    public static final byte MARK = 1;

    private static final byte[] NO_LOCK = {};
    private static final int LABEL_BYTES = 256;

    private final byte[] lock;
    private final @Nullable Publication label;
    /** Null for a body that was read from the store, until it is opened. */
    private final byte @Nullable [] dataKey;

    private final boolean open;

    private LockedBody(Body inner, byte[] lock, @Nullable Publication label, byte @Nullable [] dataKey, boolean open) {
        super(inner);
        this.lock = lock;
        this.label = label;
        this.dataKey = dataKey;
        this.open = open;
    }

    /** Seals the content under a new data key. The result is open, and has no lock yet. */
    public static LockedBody of(Content content) {
        byte[] dataKey = Primitives.randomKey();
        return new LockedBody(
                Body.seal(content, Sealer.forOneMessage(dataKey)), NO_LOCK, content.publication(), dataKey, true);
    }

    /** Seals the content under a new data key. The result is open, and carries its lock. */
    public static LockedBody under(KeyWrap key, Content content) {
        LockedBody bare = of(content);
        return bare.withLock(bare.newLock(key));
    }

    static LockedBody decode(byte[] stored, Sealer serverKey) {
        RecordReader in = new RecordReader(stored);
        in.number();
        byte[] lock = in.bytes();
        Publication label = in.flag()
                ? new Publication(
                        in.arn(),
                        in.uuid(),
                        in.number(),
                        null,
                        0,
                        false,
                        in.optionalText(),
                        SealedText.openNullable(in.optionalSealedText(Field.SEALED_DEDUPLICATION_ID), serverKey),
                        Map.of())
                : null;
        return new LockedBody(new Body(serverKey, in.bytes(), null), lock, label, null, false);
    }

    public byte[] lock() {
        Invariant.check(lock.length > 0, "a queue's body was used without the lock in its header");
        return lock;
    }

    /** Wraps the data key of an open body. */
    public byte[] newLock(KeyWrap key) {
        requireOpen();
        return key.wrap(requireNonNull(dataKey));
    }

    public LockedBody withLock(byte[] changed) {
        return new LockedBody(this, changed, label, dataKey, open);
    }

    public LockedBody withoutLock() {
        return withLock(NO_LOCK);
    }

    /**
     * Only {@code KmsCipher} calls this, once it has authorized the reader. The content is decrypted when it is read.
     */
    public LockedBody openedWith(List<KeyWrap> layers) {
        if (dataKey != null) {
            return new LockedBody(this, lock, label, dataKey, true);
        }
        byte[] unwrapped = lock();
        for (KeyWrap layer : layers) {
            unwrapped = layer.unwrap(unwrapped);
        }
        return new LockedBody(
                new Body(Sealer.forOneMessage(unwrapped), super.sealed(), null), lock, label, unwrapped, true);
    }

    @Override
    public Content content() {
        requireOpen();
        return super.content();
    }

    @Override
    public @Nullable Arn topic() {
        return label == null ? null : label.source();
    }

    @Override
    public Publication publication() {
        return requireNonNull(label, "the message was not published");
    }

    @Override
    public Body sealAlike(Content other) {
        requireOpen();
        return new LockedBody(super.sealAlike(other), lock, label, dataKey, true);
    }

    @Override
    public byte[] sealed() {
        return encode(SealedText::inClear);
    }

    /** The label must be readable without the KMS key, so its deduplication id is sealed with the server's data key. */
    @Override
    public byte[] toRecord(Sealer serverKey) {
        return encode(id -> SealedText.of(id, serverKey));
    }

    private byte[] encode(Function<String, SealedText> hide) {
        byte[] ciphertext = super.sealed();
        RecordWriter out = new RecordWriter(ciphertext.length + LABEL_BYTES)
                .number(MARK)
                .bytes(lock)
                .flag(label != null);
        if (label != null) {
            out.arn(label.source()).uuid(label.messageId()).number(label.timestampMillis());
            String id = label.deduplicationId();
            out.optionalText(label.group())
                    .optionalSealedText(Field.SEALED_DEDUPLICATION_ID, id == null ? null : hide.apply(id));
        }
        return out.bytes(ciphertext).toBytes();
    }

    @Override
    public Body compact() {
        return new LockedBody(super.compact(), lock, label, dataKey, false);
    }

    private void requireOpen() {
        Invariant.check(open, "a body under a KMS key was read without asking the KMS cipher");
    }
}
