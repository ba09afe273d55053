package io.belfry.broker.resend;

import io.belfry.model.ApiException;

/**
 * Where a run's messages go. A method that throws a retryable {@link ApiException} is called again a little later, and
 * one that throws any other stops the run before the message at hand.
 */
public interface ResendTarget<M> {
    /** Is called before each slice, to check that the run may still go on. */
    Pacing prepare(CallerPermissions caller);

    /** @param position for the message's {@link ResendTicket}, if its outcome comes later */
    Disposition send(M message, byte[] position, CallerPermissions caller);

    /** How the run's progress words a refusal that has stopped it. */
    default String reasonFor(ApiException refusal) {
        return String.valueOf(refusal.getMessage());
    }
}
