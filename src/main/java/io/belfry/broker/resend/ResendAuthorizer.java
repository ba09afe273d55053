package io.belfry.broker.resend;

import io.belfry.model.ApiException;
import org.jspecify.annotations.Nullable;

/** Looks up what the initiator of a run may do now. Shards call it on their own threads. */
@FunctionalInterface
public interface ResendAuthorizer {
    /** @throws ApiException if the initiator's access key is gone, or a retryable one while the server starts */
    CallerPermissions lookUp(Initiator initiator);

    default CallerPermissions permissionsOf(@Nullable Initiator initiator) {
        return initiator == null ? CallerPermissions.OF_UNKNOWN_CALLER : lookUp(initiator);
    }
}
