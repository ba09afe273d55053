package io.belfry.common.crypto;

import static io.belfry.common.crypto.BlockAuthenticator.BLOCK_BYTES;
import static io.belfry.common.crypto.BlockAuthenticator.TAGGED_BYTES;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.model.Digests;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.HexFormat;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The proofs that a subscription's links carry: the token that confirms it, and the secret that unsubscribes it. They
 * are derived from a key, so none is stored and a restart keeps them valid. Safe for any thread.
 */
public final class LinkTokens {
    private static final long LIFETIME_MILLIS = Duration.ofDays(2).toMillis();
    private static final int CLAIM_BYTES = 3 * Long.BYTES;
    private static final int TOKEN_BYTES = CLAIM_BYTES + 32;
    private static final int CACHED_SECRETS = 1 << 14;

    private final byte[] hmacKey;
    private final BlockAuthenticator unsubscribing;
    /** Every envelope has a secret, so recent ones are remembered. Entries are immutable, so threads need no lock. */
    private final @Nullable CachedSecret[] cache = new CachedSecret[CACHED_SECRETS];

    /** What a genuine token says. */
    public record Claim(UUID subscriptionId, long issuedAtMillis) {}

    private record CachedSecret(UUID subscriptionId, String secret) {}

    LinkTokens(byte[] hmacKey) {
        this.hmacKey = hmacKey;
        // No claim has the length of this label, so no token gives the derived key away.
        this.unsubscribing = new BlockAuthenticator(Primitives.hmac(hmacKey, "unsubscribe".getBytes(US_ASCII)));
    }

    public String issue(UUID subscriptionId, long issuedAtMillis) {
        byte[] claim = startingWith(subscriptionId, CLAIM_BYTES)
                .putLong(issuedAtMillis)
                .array();
        return Digests.hex(claim) + Digests.hex(Primitives.hmac(hmacKey, claim));
    }

    /** Null unless the token is genuine and has not expired. The token must be hexadecimal. */
    public @Nullable Claim claimOf(String token, long nowMillis) {
        if (token.length() != 2 * TOKEN_BYTES) {
            return null;
        }
        ByteBuffer claim = ByteBuffer.wrap(HexFormat.of().parseHex(token));
        UUID id = new UUID(claim.getLong(), claim.getLong());
        long issuedAt = claim.getLong();
        boolean genuine = MessageDigest.isEqual(HexFormat.of().parseHex(issue(id, issuedAt)), claim.array());
        return genuine && nowMillis - issuedAt <= LIFETIME_MILLIS ? new Claim(id, issuedAt) : null;
    }

    /** It stays the same for the life of the subscription. */
    public String unsubscribeSecret(UUID subscriptionId) {
        int slot = subscriptionId.hashCode() & (CACHED_SECRETS - 1);
        CachedSecret cached = cache[slot];
        if (cached == null || !cached.subscriptionId.equals(subscriptionId)) {
            byte[] tagged = startingWith(subscriptionId, TAGGED_BYTES).array();
            unsubscribing.tag(tagged);
            cached = new CachedSecret(subscriptionId, HexFormat.of().formatHex(tagged, BLOCK_BYTES, TAGGED_BYTES));
            cache[slot] = cached;
        }
        return cached.secret;
    }

    public boolean isUnsubscribeSecret(UUID subscriptionId, @Nullable String given) {
        return given != null
                && MessageDigest.isEqual(unsubscribeSecret(subscriptionId).getBytes(UTF_8), given.getBytes(UTF_8));
    }

    private static ByteBuffer startingWith(UUID id, int capacity) {
        return ByteBuffer.allocate(capacity)
                .putLong(id.getMostSignificantBits())
                .putLong(id.getLeastSignificantBits());
    }
}
