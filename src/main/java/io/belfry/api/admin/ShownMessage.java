package io.belfry.api.admin;

import io.belfry.model.ApiException;
import io.belfry.model.Content;
import io.belfry.storage.Body;
import org.jspecify.annotations.Nullable;

/**
 * A topic's message in an answer that is still useful if the message cannot be decrypted.
 *
 * @param content null if there is no message, or it is withheld
 * @param withheld why its KMS key does not let the caller read it
 */
record ShownMessage(@Nullable Content content, @Nullable String withheld) {
    static ShownMessage of(AdminCall call, @Nullable Body body) {
        try {
            return new ShownMessage(
                    body == null ? null : call.read(body, body.publication().source()), null);
        } catch (ApiException kmsRefusal) {
            return new ShownMessage(null, kmsRefusal.getMessage());
        }
    }
}
