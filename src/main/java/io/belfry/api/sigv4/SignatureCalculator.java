package io.belfry.api.sigv4;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.model.Digests;
import java.security.GeneralSecurityException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * Computes SigV4 signatures, for one thread. It caches the signing keys that it derives from access keys, because each
 * takes four HMACs and is valid for a day.
 */
final class SignatureCalculator {
    /** Callers can make up any number of scopes, so the cache is cleared when it reaches this size. */
    static final int MAX_CACHED_KEYS = 256;

    private static final String HMAC = "HmacSHA256";

    /** Includes the secret, so that a new signing key is derived when an access key's secret is replaced. */
    private record Derivation(String secret, String scope) {}

    private final Map<Derivation, Mac> macs = new HashMap<>();

    String sign(AccessKey accessKey, Credential credential, String stamp, String canonicalHash) {
        Derivation derivation = new Derivation(accessKey.secret(), credential.scope());
        Mac mac = macs.get(derivation);
        if (mac == null) {
            if (macs.size() == MAX_CACHED_KEYS) {
                macs.clear();
            }
            mac = derive(accessKey.secret(), credential);
            macs.put(derivation, mac);
        }
        String toSign = Claim.ALGORITHM + "\n" + stamp + "\n" + credential.scope() + "\n" + canonicalHash;
        return Digests.hex(mac.doFinal(toSign.getBytes(UTF_8)));
    }

    private static Mac derive(String secret, Credential credential) {
        try {
            Mac mac = Mac.getInstance(HMAC);
            mac.init(new SecretKeySpec(("AWS4" + secret).getBytes(UTF_8), HMAC));
            for (String part :
                    List.of(credential.date(), credential.region(), credential.service(), Credential.TERMINATOR)) {
                mac.init(new SecretKeySpec(mac.doFinal(part.getBytes(UTF_8)), HMAC));
            }
            return mac;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
