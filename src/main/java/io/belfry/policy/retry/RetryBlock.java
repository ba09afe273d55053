package io.belfry.policy.retry;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.belfry.model.InvalidDocumentException;
import io.belfry.model.Json;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A retry policy as it was written. It reads back without defaults, or Terraform would see a change on every plan. */
record RetryBlock(
        int minDelayTarget,
        @Nullable Integer maxDelayTarget,
        int numRetries,
        @Nullable Integer numMaxDelayRetries,
        @Nullable Integer numNoDelayRetries,
        @Nullable Integer numMinDelayRetries,
        @Nullable String backoffFunction) {

    private static final String MIN_DELAY = "minDelayTarget";
    private static final String MAX_DELAY = "maxDelayTarget";
    private static final String RETRIES = "numRetries";
    private static final String AT_MAX_DELAY = "numMaxDelayRetries";
    private static final String AT_NO_DELAY = "numNoDelayRetries";
    private static final String AT_MIN_DELAY = "numMinDelayRetries";
    private static final String BACKOFF = "backoffFunction";
    private static final int MAX_RETRIES = 100;
    private static final int MAX_SECONDS = 3600;

    static @Nullable RetryBlock read(PolicyObject parent, String name) {
        PolicyObject block = parent.object(
                name, List.of(MIN_DELAY, MAX_DELAY, RETRIES, AT_MAX_DELAY, AT_NO_DELAY, AT_MIN_DELAY, BACKOFF));
        if (block == null) {
            return null;
        }
        String backoff = block.text(BACKOFF);
        if (backoff != null && BackoffFunction.named(backoff) == null) {
            throw new InvalidDocumentException("Invalid JSON member value [" + block.pathOf(BACKOFF) + "]: the value ["
                    + backoff + "] is not a valid backoff function");
        }
        Integer retries = block.integer(RETRIES);
        Integer minDelay = block.integer(MIN_DELAY);
        if (retries == null || minDelay == null) {
            throw block.invalid(retries == null ? RETRIES : MIN_DELAY, "must be specified");
        }
        RetryBlock written = new RetryBlock(
                minDelay,
                block.integer(MAX_DELAY),
                retries,
                block.integer(AT_MAX_DELAY),
                block.integer(AT_NO_DELAY),
                block.integer(AT_MIN_DELAY),
                backoff);
        check(block, written.withDefaults());
        return written;
    }

    static RetryBlock of(RetryPolicy policy) {
        return new RetryBlock(
                policy.minDelaySeconds(),
                policy.maxDelaySeconds(),
                policy.retries(),
                policy.maxDelayRetries(),
                policy.noDelayRetries(),
                policy.minDelayRetries(),
                policy.backoff().name().toLowerCase(Locale.ROOT));
    }

    RetryPolicy withDefaults() {
        RetryPolicy defaults = RetryPolicy.HTTP_DEFAULT;
        BackoffFunction backoff = backoffFunction == null ? null : BackoffFunction.named(backoffFunction);
        return new RetryPolicy(
                minDelayTarget,
                requireNonNullElse(maxDelayTarget, Math.max(minDelayTarget, defaults.maxDelaySeconds())),
                numRetries,
                requireNonNullElse(numNoDelayRetries, 0),
                requireNonNullElse(numMinDelayRetries, 0),
                requireNonNullElse(numMaxDelayRetries, 0),
                requireNonNullElse(backoff, defaults.backoff()));
    }

    ObjectNode toJson() {
        return Json.object()
                .put(MIN_DELAY, minDelayTarget)
                .put(MAX_DELAY, maxDelayTarget)
                .put(RETRIES, numRetries)
                .put(AT_MAX_DELAY, numMaxDelayRetries)
                .put(AT_NO_DELAY, numNoDelayRetries)
                .put(AT_MIN_DELAY, numMinDelayRetries)
                .put(BACKOFF, backoffFunction);
    }

    private static void check(PolicyObject block, RetryPolicy policy) {
        checkRange(block, MIN_DELAY, policy.minDelaySeconds(), 1, MAX_SECONDS);
        checkRange(block, MAX_DELAY, policy.maxDelaySeconds(), policy.minDelaySeconds(), MAX_SECONDS);
        checkRange(block, AT_NO_DELAY, policy.noDelayRetries(), 0, MAX_RETRIES);
        checkRange(block, AT_MIN_DELAY, policy.minDelayRetries(), 0, MAX_RETRIES);
        checkRange(block, AT_MAX_DELAY, policy.maxDelayRetries(), 0, MAX_RETRIES);
        checkRange(block, RETRIES, policy.retries(), 0, MAX_RETRIES);
        if (policy.retries() < policy.noDelayRetries() + policy.minDelayRetries() + policy.maxDelayRetries()) {
            throw block.invalid(
                    RETRIES,
                    "must be greater than or equal to total of " + AT_MIN_DELAY + ", " + AT_NO_DELAY + " and "
                            + AT_MAX_DELAY);
        }
        if (policy.totalDelayMillis() > MAX_SECONDS * 1000L) {
            throw block.invalid("Total policy retry time cannot be greater than " + MAX_SECONDS + " seconds");
        }
    }

    private static void checkRange(PolicyObject block, String name, int value, int least, int most) {
        if (value < least) {
            throw block.invalid(name, "must be greater than or equal to " + least);
        }
        if (value > most) {
            throw block.invalid(name, "must be less than or equal to " + most);
        }
    }
}
