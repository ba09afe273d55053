package io.belfry.cluster;

import static java.util.Objects.requireNonNullElse;

import io.belfry.common.crypto.Sealer;
import io.belfry.common.model.ApiException;
import io.belfry.common.model.ErrorCode;
import io.belfry.policy.access.CallerConnection;
import java.time.Duration;
import java.util.Base64;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Shows that a request comes from a node of this cluster. It travels sealed, in a header.
 *
 * @param to the node that it is for, so that it cannot be shown to another
 * @param about ties it to its request: the signature of a forwarded one, or the number of a call
 * @param caller where a forwarded request came from
 */
record PeerToken(
        UUID to,
        long issuedAtMillis,
        String about,
        @Nullable CallerConnection caller) {
    static final String HEADER = "x-belfry-pass";
    private static final long LIFE_MILLIS = Duration.ofMinutes(5).toMillis();

    String sealedBy(PeerCodec codec) {
        return Base64.getEncoder().encodeToString(codec.seal(this));
    }

    static PeerToken open(@Nullable String header, PeerCodec codec, long nowMillis) {
        PeerToken pass;
        try {
            pass = codec.open(Base64.getDecoder().decode(requireNonNullElse(header, "")), PeerToken.class);
        } catch (IllegalArgumentException | Sealer.BrokenSealException e) {
            throw refusal();
        }
        if (Math.abs(nowMillis - pass.issuedAtMillis) > LIFE_MILLIS) {
            throw ErrorCode.SERVICE_UNAVAILABLE.with("The clocks of two nodes differ by more than five minutes.");
        }
        return pass;
    }

    static ApiException refusal() {
        return ErrorCode.ACCESS_DENIED.with("Only a node of this cluster, with its master key, may send this.");
    }
}
