package io.belfry.storage;

import static java.util.Objects.requireNonNull;

import io.belfry.common.crypto.KeyWrap;
import io.belfry.common.crypto.Primitives;
import io.belfry.common.crypto.Sealer;
import io.belfry.common.model.Arn;
import io.belfry.common.model.Content;
import io.belfry.common.model.Invariant;
import io.belfry.common.model.Publication;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A body under a KMS key. Its content is sealed with a data key that is made for this one message, and a <i>lock</i> is
 * that data key, wrapped by the KMS key. A topic's body carries its lock. A queue's does not: each copy has its own in
 * its header, so queues with different keys still share one ciphertext.
 *
 * <p>It comes from the store, or the cache, closed. Only its {@link #publication} can be read until a KMS cipher opens it.
 */
public final class LockedBody extends Body {
    /** A body under the server's key starts with that key's id, whose first byte is 0. */
    public static final byte MARK = 1;

    private static final byte[] NO_LOCK = {};
    private static final int LABEL_BYTES = 256;

    private final byte[] lock;
    private final @Nullable Publication label;
    /** Known without the lock for as long as the body has stayed in memory. */
    private final byte @Nullable [] dataKey;

    private final boolean open;

    private LockedBody(Body inner, byte[] lock, @Nullable Publication label, byte @Nullable [] dataKey, boolean open) {
        super(inner);
        this.lock = lock;
        this.label = label;
        this.dataKey = dataKey;
        this.open = open;
    }

    /** Open, under a new data key, and with no lock yet. */
    public static LockedBody of(Content content) {
        byte[] dataKey = Primitives.randomKey();
        return new LockedBody(
                Body.seal(content, Sealer.forOneMessage(dataKey)), NO_LOCK, content.publication(), dataKey, true);
    }

    /** Open, under a new data key, and carrying its lock. */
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

    /** For the KMS cipher, once it has cleared the reader. The content is still decrypted only by whoever reads it. */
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

    /** The label is read without the KMS key, so its deduplication id is under the server's. */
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
        Invariant.check(open, "a body under a KMS key was read without asking the vault");
    }
}
