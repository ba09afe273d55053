package io.belfry.api.access;

import io.belfry.api.sigv4.AccessKey;
import io.belfry.policy.access.Identity;
import org.jspecify.annotations.Nullable;

/**
 * An access key, with where it comes from.
 *
 * @param createdAtMillis null for a key that the server did not make
 */
public record AccessKeyInfo(
        AccessKey key, Origin origin, @Nullable Long createdAtMillis) {
    public enum Origin {
        /** The root key in the environment or in the credentials file. */
        START,
        CONFIG,
        COMMAND
    }

    /** Null unless the key is a user's. */
    public @Nullable String user() {
        return key.identity() instanceof Identity.User user ? user.name() : null;
    }
}
