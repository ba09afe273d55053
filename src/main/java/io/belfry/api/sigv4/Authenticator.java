package io.belfry.api.sigv4;

import org.jspecify.annotations.Nullable;

/** Finds out who sent a request. Thread-safe. */
public interface Authenticator {
    /**
     * Returns null if the request carries no credentials at all.
     *
     * @throws io.belfry.model.ApiException if it carries credentials that are not valid
     */
    @Nullable
    Authentication authenticate(SignedRequest request, long nowMillis);
}
