package io.belfry.broker.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.common.crypto.Sealer;
import io.belfry.storage.Kind;
import io.belfry.storage.StoreKeys;
import java.nio.ByteBuffer;
import java.util.Arrays;
import javax.crypto.Mac;
import org.jspecify.annotations.Nullable;

/**
 * Makes the store keys of {@link RecentAnswers}. An id can be the hash of a message, so a store key contains only an
 * HMAC of it. The HMAC covers the generation, so equal messages in two queues cannot be matched either. It is not
 * thread-safe.
 */
public final class RecentAnswerKeys {
    private static final int ID_AT = 1 + 2 * Long.BYTES;
    private static final int DIGEST_BYTES = 16;

    /** Format 1 has the id itself at this position, in UTF-8. This byte never occurs in UTF-8. */
    private static final byte DIGEST_FOLLOWS = (byte) 0xFF;

    private final Mac mac;

    public RecentAnswerKeys(Sealer sealer) {
        this.mac = sealer.newMac("recent answers");
    }

    /** The part of the id's store key that follows the period. */
    byte[] nameOf(RecentAnswers.Id id) {
        return nameOf(id.generation(), (id.scope() + ' ' + id.id()).getBytes(UTF_8));
    }

    static byte[] key(long period, byte[] name) {
        return StoreKeys.concat(Kind.RECENT.key(period), name);
    }

    /** The store key that replaces one of format 1, or null if the given one is already in the new format. */
    public byte @Nullable [] replacing(byte[] key) {
        if (key[ID_AT] == DIGEST_FOLLOWS) {
            return null;
        }
        byte[] scopeAndId = Arrays.copyOfRange(key, ID_AT, key.length - 1);
        return key(StoreKeys.numberAt(key, 1), nameOf(StoreKeys.numberAt(key, 1 + Long.BYTES), scopeAndId));
    }

    private byte[] nameOf(long generation, byte[] scopeAndId) {
        ByteBuffer name = ByteBuffer.allocate(Long.BYTES + 1 + DIGEST_BYTES).putLong(generation);
        mac.update(name.array(), 0, Long.BYTES);
        return name.put(DIGEST_FOLLOWS)
                .put(mac.doFinal(scopeAndId), 0, DIGEST_BYTES)
                .array();
    }
}
