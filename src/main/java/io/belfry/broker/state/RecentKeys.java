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
 * Makes the store keys of {@link RecentAnswers}. An id can be the hash of a message, so a key has only a keyed digest of
 * it. The digest covers the generation, so equal messages in two queues cannot be matched either. One thread uses it.
 */
public final class RecentKeys {
    private static final int ID_AT = 1 + 2 * Long.BYTES;
    private static final int DIGEST_BYTES = 16;

    /** Format 1 has the id itself in this place, in UTF-8, which never has this byte. */
    private static final byte DIGEST_FOLLOWS = (byte) 0xFF;

    private final Mac mac;

    public RecentKeys(Sealer sealer) {
        this.mac = sealer.newMac("recent answers");
    }

    /** What follows the period in the id's key. */
    byte[] nameOf(RecentAnswers.Id id) {
        return nameOf(id.generation(), (id.scope() + ' ' + id.id()).getBytes(UTF_8));
    }

    static byte[] key(long period, byte[] name) {
        return StoreKeys.concat(Kind.RECENT.key(period), name);
    }

    /** The key that replaces one of format 1, or null if it is already a new one. */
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
