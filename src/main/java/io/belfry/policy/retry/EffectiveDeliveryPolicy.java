package io.belfry.policy.retry;

import static java.util.Objects.requireNonNullElse;

import io.belfry.model.Protocol;
import org.jspecify.annotations.Nullable;

/** The retry schedule, rate limit and content type that apply to one subscription. */
public record EffectiveDeliveryPolicy(
        RetryPolicy retry, @Nullable Integer maxReceivesPerSecond, String contentType) {
    private static final String DEFAULT_CONTENT_TYPE = "text/plain; charset=UTF-8";
    private static final EffectiveDeliveryPolicy SERVICES =
            new EffectiveDeliveryPolicy(RetryPolicy.SERVICES, null, DEFAULT_CONTENT_TYPE);
    private static final EffectiveDeliveryPolicy PROVIDERS =
            new EffectiveDeliveryPolicy(RetryPolicy.PROVIDERS, null, DEFAULT_CONTENT_TYPE);

    /** As on AWS, delivery policies govern only HTTP and HTTPS. Every other protocol has a fixed schedule. */
    public static EffectiveDeliveryPolicy of(
            Protocol protocol, @Nullable TopicDeliveryPolicy topic, @Nullable SubscriptionDeliveryPolicy subscription) {
        return switch (protocol) {
            case HTTP, HTTPS -> of(topic, subscription);
            case SQS, LAMBDA, FIREHOSE -> SERVICES;
            case EMAIL, EMAIL_JSON, SMS, APPLICATION -> PROVIDERS;
        };
    }

    /**
     * Takes each block from the subscription's policy, else from the topic's, else from the default. The subscription's
     * policy is ignored if the topic disables overrides.
     */
    public static EffectiveDeliveryPolicy of(
            @Nullable TopicDeliveryPolicy topic, @Nullable SubscriptionDeliveryPolicy subscription) {
        PolicyBlocks blocks = topic == null ? PolicyBlocks.NONE : topic.blocks();
        if (subscription != null && (topic == null || !topic.disablesOverrides())) {
            blocks = subscription.blocks().over(blocks);
        }
        RetryBlock retry = blocks.healthy();
        return new EffectiveDeliveryPolicy(
                retry == null ? RetryPolicy.HTTP_DEFAULT : retry.withDefaults(),
                blocks.maxReceivesPerSecond(),
                requireNonNullElse(blocks.contentType(), DEFAULT_CONTENT_TYPE));
    }

    /** A subscription's EffectiveDeliveryPolicy attribute. */
    public String json() {
        return new SubscriptionDeliveryPolicy(blocks(), false).json();
    }

    PolicyBlocks blocks() {
        return new PolicyBlocks(RetryBlock.of(retry), null, maxReceivesPerSecond, contentType);
    }
}
