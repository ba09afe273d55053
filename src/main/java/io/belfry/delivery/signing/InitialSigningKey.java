package io.belfry.delivery.signing;

import org.jspecify.annotations.Nullable;

/**
 * The signing key for a store that has none. It is cached, so an embedded server can reset without generating another.
 */
public final class InitialSigningKey {
    private byte @Nullable [] encoded;

    synchronized byte[] encoded(String name) {
        if (encoded == null) {
            encoded = SigningKey.generate(name).encode();
        }
        return encoded;
    }
}
