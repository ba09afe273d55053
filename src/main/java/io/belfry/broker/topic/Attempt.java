package io.belfry.broker.topic;

import io.belfry.common.model.Form;
import io.belfry.storage.Body;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One try at handing a message to an endpoint.
 *
 * @param keyed whether the message, or its topic, is under a KMS key
 * @param reachedMillis a time of day that has been reached even if the wall clock is wrong, to judge expiry by
 * @param report takes the outcome, once, from any thread
 * @param park frees the attempt's slot before its outcome is known, for a sender that gathers messages and bounds its
 *     own memory; it is called at most once, and before the report. Null if no more will come until this one is answered.
 */
public record Attempt(
        Subscription subscription,
        Body body,
        boolean keyed,
        Form form,
        String contentType,
        long reachedMillis,
        Consumer<Outcome> report,
        @Nullable Runnable park) {}
