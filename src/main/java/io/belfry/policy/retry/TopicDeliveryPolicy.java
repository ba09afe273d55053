package io.belfry.policy.retry;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.belfry.model.Json;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A topic's DeliveryPolicy attribute: the defaults for its HTTP and HTTPS subscriptions. */
public final class TopicDeliveryPolicy {
    private static final String HTTP = "http";
    private static final String DISABLE_OVERRIDES = "disableSubscriptionOverrides";
    private static final PolicyBlocks.BlockNames NAMES = new PolicyBlocks.BlockNames(
            "defaultHealthyRetryPolicy", "defaultSicklyRetryPolicy", "defaultThrottlePolicy", "defaultRequestPolicy");

    private final PolicyBlocks blocks;
    private final boolean disablesOverrides;

    private TopicDeliveryPolicy(PolicyBlocks blocks, boolean disablesOverrides) {
        this.blocks = blocks;
        this.disablesOverrides = disablesOverrides;
    }

    /** Throws {@link InvalidDocumentException} with the text that AWS puts after "DeliveryPolicy: ". */
    public static TopicDeliveryPolicy parse(String json) {
        PolicyObject http = PolicyObject.parse(json, List.of(HTTP)).object(HTTP, NAMES.and(DISABLE_OVERRIDES));
        return http == null
                ? new TopicDeliveryPolicy(PolicyBlocks.NONE, false)
                : new TopicDeliveryPolicy(
                        PolicyBlocks.read(http, NAMES, ContentTypes.TOPIC), http.flag(DISABLE_OVERRIDES));
    }

    /** A topic's EffectiveDeliveryPolicy attribute. */
    public static String effectiveJson(@Nullable TopicDeliveryPolicy policy) {
        PolicyBlocks effective = EffectiveDeliveryPolicy.of(policy, null).blocks();
        return new TopicDeliveryPolicy(effective, policy != null && policy.disablesOverrides).json();
    }

    /** The policy as AWS reads it back. Unlike a subscription's policy, it has no null members. */
    public String json() {
        ObjectNode http = blocks.toJson(NAMES).removeNulls();
        http.forEach(block -> ((ObjectNode) block).removeNulls());
        return Json.write(Json.object().set(HTTP, http.put(DISABLE_OVERRIDES, disablesOverrides)));
    }

    PolicyBlocks blocks() {
        return blocks;
    }

    boolean disablesOverrides() {
        return disablesOverrides;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TopicDeliveryPolicy policy
                && blocks.equals(policy.blocks)
                && disablesOverrides == policy.disablesOverrides;
    }

    @Override
    public int hashCode() {
        return Objects.hash(blocks, disablesOverrides);
    }

    @Override
    public String toString() {
        return json();
    }
}
