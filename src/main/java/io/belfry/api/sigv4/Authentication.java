package io.belfry.api.sigv4;

import io.belfry.model.Caller;
import io.belfry.policy.access.Identity;
import org.jspecify.annotations.Nullable;

/**
 * Who sent a request.
 *
 * @param service the signing name in the credential's scope, such as {@code sqs}
 * @param key the access key that signed; null under {@code --dev}, where every caller is an account's root
 */
public record Authentication(
        Caller caller, String service, @Nullable AccessKey key) {
    public Identity identity() {
        return key == null ? new Identity.Root(caller.account()) : key.identity();
    }
}
