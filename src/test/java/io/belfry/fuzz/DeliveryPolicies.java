package io.belfry.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.model.InvalidDocumentException;
import io.belfry.policy.retry.EffectiveDeliveryPolicy;
import io.belfry.policy.retry.RetryPolicy;
import io.belfry.policy.retry.SubscriptionDeliveryPolicy;
import io.belfry.policy.retry.TopicDeliveryPolicy;
import java.util.SplittableRandom;
import java.util.function.Function;

/** A topic's or a subscription's delivery policy. Every retry must have a delay within its bounds. */
final class DeliveryPolicies implements Target {
    @Override
    public boolean take(byte[] input) {
        String text = new String(input, UTF_8);
        TopicDeliveryPolicy topic = parse(text, TopicDeliveryPolicy::parse, TopicDeliveryPolicy::json);
        SubscriptionDeliveryPolicy subscription =
                parse(text, json -> SubscriptionDeliveryPolicy.parse(json, true), SubscriptionDeliveryPolicy::json);
        EffectiveDeliveryPolicy effective = EffectiveDeliveryPolicy.of(topic, subscription);
        assertThat(effective.json() + TopicDeliveryPolicy.effectiveJson(topic)).isNotEmpty();
        RetryPolicy retry = effective.retry();
        for (int i = 1; i <= retry.retries(); i++) {
            assertThat(retry.delayMillis(i)).isBetween(0L, 1000L * retry.maxDelaySeconds());
            assertThat(retry.jitteredDelayMillis(i, new SplittableRandom(i))).isNotNegative();
        }
        return topic != null || subscription != null;
    }

    /** Null if it is refused. What is accepted must be accepted again as it is stored. */
    private static <T> T parse(String text, Function<String, T> parser, Function<T, String> json) {
        T policy;
        try {
            policy = parser.apply(text);
        } catch (InvalidDocumentException refused) {
            return null;
        }
        return parser.apply(json.apply(policy));
    }
}
