package io.belfry.broker.topic;

import io.belfry.model.DeliveryForm;
import io.belfry.storage.Body;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One try at handing a message to an endpoint.
 *
 * @param keyed whether the message, or its topic, is under a KMS key
 * @param reachedMillis a time of day that has been reached even if the wall clock is wrong, to judge expiry by
 * @param report takes the outcome, once, from any thread
 * @param park frees the attempt's slot before its outcome is known. It is for a sender that batches messages and bounds
 *     its own memory, which may call it once, before the report. It is null if no more attempts will come until this
 *     one is answered.
 */
public record Attempt(
        Subscription subscription,
        Body body,
        boolean keyed,
        DeliveryForm form,
        String contentType,
        long reachedMillis,
        Consumer<Outcome> report,
        @Nullable Runnable park) {}
