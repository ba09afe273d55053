package io.belfry.common.crypto;

import io.belfry.common.model.Digests;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.HexFormat;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Issues and checks the tokens that confirm subscriptions. Each carries an HMAC, so none needs to be stored and they
 * stay valid after a restart.
 */
public final class ConfirmationTokens {
    private static final long LIFETIME_MILLIS = Duration.ofDays(2).toMillis();
    private static final int CLAIM_BYTES = 3 * Long.BYTES;
    private static final int TOKEN_BYTES = CLAIM_BYTES + 32;

    private final byte[] hmacKey;

    ConfirmationTokens(byte[] hmacKey) {
        this.hmacKey = hmacKey;
    }

    public String issue(UUID subscriptionId, long issuedAtMillis) {
        byte[] claim = ByteBuffer.allocate(CLAIM_BYTES)
                .putLong(subscriptionId.getMostSignificantBits())
                .putLong(subscriptionId.getLeastSignificantBits())
                .putLong(issuedAtMillis)
                .array();
        return Digests.hex(claim) + Digests.hex(Primitives.hmac(hmacKey, claim));
    }

    /** The subscription that a genuine, unexpired token confirms, or null. The token must be hexadecimal. */
    public @Nullable UUID subscriptionOf(String token, long nowMillis) {
        if (token.length() != 2 * TOKEN_BYTES) {
            return null;
        }
        ByteBuffer claim = ByteBuffer.wrap(HexFormat.of().parseHex(token));
        UUID id = new UUID(claim.getLong(), claim.getLong());
        long issuedAt = claim.getLong();
        boolean genuine = MessageDigest.isEqual(HexFormat.of().parseHex(issue(id, issuedAt)), claim.array());
        return genuine && nowMillis - issuedAt <= LIFETIME_MILLIS ? id : null;
    }
}
