package io.belfry.broker.queue;

import io.belfry.broker.kms.KmsCaller;
import io.belfry.broker.kms.KmsCipher;
import io.belfry.broker.kms.KmsRefusal;
import io.belfry.broker.state.ShardContext;
import io.belfry.common.crypto.KeyWrap;
import io.belfry.model.Arn;
import io.belfry.storage.Body;
import io.belfry.storage.LockedBody;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Encrypts each copy under the KMS key of the queue that takes it. The copies of one message come one after another, so
 * the results for the first are cached for the rest, until the turn ends.
 */
public final class QueueEncryption {
    private static final long NONE = 0;

    private final ShardContext context;
    private final KmsCipher kmsCipher;
    private final Runnable forgetAtCommit;
    private final Map<Grant, KeyWrap> granted = new HashMap<>();
    private @Nullable Source source;

    private record Grant(Arn topic, Arn queue, String keyId) {}

    /** One opened body, and the re-encrypted bodies that queues hold in its place. */
    private final class Source {
        final long bodyId;
        final Body body;

        long underServerKey = NONE;
        long bareId = NONE;

        @Nullable
        LockedBody bare;

        @Nullable
        KeyWrap lastKey;

        byte @Nullable [] lastLock;

        Source(long bodyId, Body body) {
            this.bodyId = bodyId;
            this.body = body;
        }

        QueueCopy copyFor(QueueCopy copy, @Nullable KeyWrap key) {
            if (key == null) {
                if (underServerKey == NONE) {
                    underServerKey = context.bodies().add(Body.seal(body.content(), context.sealer()));
                }
                return copy.withBody(underServerKey, null);
            }
            if (bare == null) {
                // The topic's lock is dropped, so that the topic's KMS key does not open what a queue holds.
                bare = body instanceof LockedBody locked ? locked.withoutLock() : LockedBody.of(body.content());
                bareId = context.bodies().add(bare);
            }
            if (!key.equals(lastKey)) {
                lastKey = key;
                lastLock = bare.newLock(key);
            }
            return copy.withBody(bareId, lastLock);
        }
    }

    QueueEncryption(ShardContext context, KmsCipher kmsCipher) {
        this.context = context;
        this.kmsCipher = kmsCipher;
        this.forgetAtCommit = context.oncePerTurn(() -> {
            source = null;
            granted.clear();
        });
    }

    /**
     * Says why the queue's KMS key would refuse SNS a send from this topic, and how to mend that. It gives null if the
     * key would not refuse, or if an outside KMS has not answered yet. Any thread may call it.
     */
    public static @Nullable String denial(KmsCipher kmsCipher, QueueInfo queue, Arn topic, long nowMillis) {
        KmsRefusal refusal = lastingRefusal(kmsCipher, queue, KmsCaller.sns(topic, queue.arn(), nowMillis));
        return refusal == null ? null : refusal.getMessage();
    }

    /**
     * Why a KMS key prevents moving the message to the target queue, or null. Having to wait for a key does not count.
     */
    static @Nullable KmsRefusal refusalToMove(KmsCipher kmsCipher, CopyHeader message, QueueInfo target) {
        byte[] lock = message.lock();
        KmsRefusal refusal = lock == null ? null : new ReceiveKmsCheck(kmsCipher, null).refusal(lock);
        return refusal != null && !refusal.isTransient() ? refusal : lastingRefusal(kmsCipher, target, null);
    }

    /** Returns a topic's body, decrypted if it is under a KMS key. */
    Body open(long bodyId) {
        if (source != null && source.bodyId == bodyId) {
            return source.body;
        }
        Body body = context.bodies().get(bodyId);
        return body instanceof LockedBody ? sourceOf(bodyId, kmsCipher.open(body, null)).body : body;
    }

    /** @param body what {@link #open} gave */
    QueueCopy fromTopic(QueueCopy copy, Body body, QueueInfo queue) {
        String keyId = queue.settings().encryption().kmsKeyId();
        if (keyId == null && !(body instanceof LockedBody)) {
            return copy;
        }
        Source shared = sourceOf(copy.bodyId(), body);
        return shared.copyFor(
                copy,
                keyId == null
                        ? null
                        : granted.computeIfAbsent(new Grant(copy.origin().arn(), queue.arn(), keyId), this::keyFor));
    }

    /** As on AWS, a dead letter stays under its old queue's KMS key, and a message that a task moves does not. */
    QueueCopy fromQueue(QueueCopy copy, QueueInfo queue) {
        String keyId = queue.settings().encryption().kmsKeyId();
        CopyHeader header = copy.header();
        byte[] lock = header.lock();
        if (keyId == null && (lock == null || header.deadLetterSource() != null)) {
            return copy;
        }
        KeyWrap key = keyId == null ? null : kmsCipher.keyToWrite(keyId, queue.arn(), null);
        if (key != null && lock != null && header.deadLetterSource() != null) {
            return copy.withBody(copy.bodyId(), key.nest(lock));
        }
        Body body = kmsCipher.open(header.attachLock(context.bodies().get(copy.bodyId())), null);
        return new Source(copy.bodyId(), body).copyFor(copy, key);
    }

    private static @Nullable KmsRefusal lastingRefusal(
            KmsCipher kmsCipher, QueueInfo queue, @Nullable KmsCaller caller) {
        String keyId = queue.settings().encryption().kmsKeyId();
        KmsRefusal refusal = keyId == null ? null : kmsCipher.refusalToWrite(keyId, queue.arn(), caller);
        return refusal == null || refusal.isTransient() ? null : refusal;
    }

    private KeyWrap keyFor(Grant grant) {
        return kmsCipher.keyToWrite(
                grant.keyId, grant.queue, KmsCaller.sns(grant.topic, grant.queue, context.wallTime()));
    }

    private Source sourceOf(long bodyId, Body body) {
        if (source == null || source.bodyId != bodyId) {
            source = new Source(bodyId, body);
            forgetAtCommit.run();
        }
        return source;
    }
}
