package io.belfry.delivery.signing;

import org.jspecify.annotations.Nullable;

/** The key for a store that has none. It is made once, so an embedded server can start over without making another. */
public final class InitialSigningKey {
    private byte @Nullable [] encoded;

    synchronized byte[] encoded(String name) {
        if (encoded == null) {
            encoded = SigningKey.generate(name).encode();
        }
        return encoded;
    }
}
