package io.belfry.policy.retry;

import io.belfry.model.Json;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An HTTP or HTTPS subscription's DeliveryPolicy attribute. */
public final class SubscriptionDeliveryPolicy {
    private static final String GUARANTEED = "guaranteed";
    private static final PolicyBlocks.BlockNames NAMES =
            new PolicyBlocks.BlockNames("healthyRetryPolicy", "sicklyRetryPolicy", "throttlePolicy", "requestPolicy");

    private final PolicyBlocks blocks;

    /** AWS does not document it. It is read back, but has no effect. */
    private final boolean guaranteed;

    SubscriptionDeliveryPolicy(PolicyBlocks blocks, boolean guaranteed) {
        this.blocks = blocks;
        this.guaranteed = guaranteed;
    }

    /**
     * Reads a policy as a user wrote it, or as it was stored.
     *
     * @param rawDelivery only widens the choice of content types, so with true every stored policy parses
     * @throws InvalidDocumentException with the text that AWS puts after "Invalid parameter: DeliveryPolicy: "
     */
    public static SubscriptionDeliveryPolicy parse(String json, boolean rawDelivery) {
        PolicyObject root = PolicyObject.parse(json, NAMES.and(GUARANTEED));
        PolicyBlocks blocks = PolicyBlocks.read(root, NAMES, rawDelivery ? ContentTypes.RAW : ContentTypes.ENVELOPE);
        return new SubscriptionDeliveryPolicy(blocks, root.flag(GUARANTEED));
    }

    /** As AWS reads it back: with null for whatever was left out. */
    public String json() {
        return Json.write(blocks.toJson(NAMES).put(GUARANTEED, guaranteed));
    }

    PolicyBlocks blocks() {
        return blocks;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SubscriptionDeliveryPolicy policy
                && blocks.equals(policy.blocks)
                && guaranteed == policy.guaranteed;
    }

    @Override
    public int hashCode() {
        return Objects.hash(blocks, guaranteed);
    }

    @Override
    public String toString() {
        return json();
    }
}
