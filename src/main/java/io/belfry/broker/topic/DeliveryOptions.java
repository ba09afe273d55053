package io.belfry.broker.topic;

import static io.belfry.broker.topic.AttributeValues.oneOf;
import static io.belfry.broker.topic.AttributeValues.optional;
import static io.belfry.model.AttributeChanges.show;

import com.fasterxml.jackson.databind.JsonNode;
import io.belfry.broker.queue.Chaos;
import io.belfry.model.Arn;
import io.belfry.model.AttributeChanges;
import io.belfry.model.Protocol;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A subscription's attributes that AWS does not have. Null means never set, and such an attribute does not read back.
 *
 * @param retrySeconds how long to go on retrying after the delivery policy has run out
 */
public record DeliveryOptions(
        @Nullable Boolean paused,
        @Nullable Integer retrySeconds,
        @Nullable Breaker breaker,
        @Nullable String whenKeptIsFull,
        @Nullable Chaos chaos,
        @Nullable WebhookSecret webhookSecret) {

    public static final String PAUSED = "Belfry.Paused";
    public static final String WHEN_KEPT_IS_FULL = "Belfry.WhenKeptIsFull";
    public static final String DROP_OLDEST = "drop-oldest";

    static final DeliveryOptions NONE = new DeliveryOptions(null, null, null, null, null, null);

    private static final String RETRY_SECONDS = "Belfry.RetrySeconds";
    private static final String BREAKER = "Belfry.CircuitBreaker";
    private static final int MAX_RETRY_SECONDS = (int) Duration.ofDays(14).toSeconds();

    /** @param failures how many retryable failures in a row open it */
    public record Breaker(int failures, int probeSeconds, String text) {
        private static @Nullable Breaker parse(String text) {
            Boolean flag = AttributeChanges.parseFlag(text);
            JsonNode document = AttributeValues.object(flag == null ? text : "{}", "failures", "probeSeconds");
            return Boolean.FALSE.equals(flag)
                    ? null
                    : new Breaker(
                            AttributeValues.number(document.path("failures").asText("3"), 1, 1000, "failures"),
                            AttributeValues.number(document.path("probeSeconds").asText("10"), 1, 3600, "seconds"),
                            text);
        }
    }

    public boolean isPaused() {
        return Boolean.TRUE.equals(paused);
    }

    public boolean dropsOldestKept() {
        return DROP_OLDEST.equals(whenKeptIsFull);
    }

    DeliveryOptions with(AttributeChanges changes) {
        DeliveryOptions changed = new DeliveryOptions(
                optional(
                        changes,
                        PAUSED,
                        paused,
                        text -> Boolean.valueOf(oneOf(text.toLowerCase(Locale.ROOT), "true", "false"))),
                optional(
                        changes,
                        RETRY_SECONDS,
                        retrySeconds,
                        text -> AttributeValues.number(text, 1, MAX_RETRY_SECONDS, "seconds")),
                optional(changes, BREAKER, breaker, Breaker::parse),
                optional(
                        changes,
                        WHEN_KEPT_IS_FULL,
                        whenKeptIsFull,
                        text -> oneOf(text, "refuse-publishes", DROP_OLDEST)),
                optional(changes, Chaos.ATTRIBUTE, chaos, Chaos::parse),
                optional(changes, WebhookSecret.ATTRIBUTE, webhookSecret, WebhookSecret::parse));
        return changed.equals(NONE) ? NONE : changed;
    }

    void showIn(Map<String, String> listing) {
        show(listing, PAUSED, paused, String::valueOf);
        show(listing, RETRY_SECONDS, retrySeconds, String::valueOf);
        show(listing, BREAKER, breaker, Breaker::text);
        show(listing, WHEN_KEPT_IS_FULL, whenKeptIsFull, text -> text);
        show(listing, Chaos.ATTRIBUTE, chaos, Chaos::json);
        show(listing, WebhookSecret.ATTRIBUTE, webhookSecret, secret -> WebhookSecret.MASK);
    }

    void checkFor(Arn topic, Protocol protocol) {
        if (protocol == Protocol.SQS && (retrySeconds != null || breaker != null)) {
            throw AttributeValues.invalid(
                    breaker != null ? BREAKER : RETRY_SECONDS,
                    "A queue takes or refuses a message at once, so there is nothing to retry.");
        }
        if (webhookSecret != null && !protocol.isHttp()) {
            throw AttributeValues.invalid(
                    WebhookSecret.ATTRIBUTE, "Only HTTP and HTTPS deliveries carry signatures in headers.");
        }
        if (topic.isFifo() && chaos != null) {
            throw AttributeValues.invalid(Chaos.ATTRIBUTE, "A FIFO topic neither repeats nor reorders messages.");
        }
    }
}
