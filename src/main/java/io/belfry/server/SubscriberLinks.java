package io.belfry.server;

import static java.util.Objects.requireNonNull;

import io.belfry.broker.shard.Shards;
import io.belfry.config.Config;
import io.belfry.delivery.Links;
import java.util.UUID;
import java.util.function.Function;

/** Where the links in a subscription's messages lead. */
final class SubscriberLinks {
    private SubscriberLinks() {}

    /**
     * A cluster without a public URL has no single address. Its links then name the node that the subscription was made
     * through, so they stay the same when a shard moves.
     */
    static Function<UUID, Links> of(Config config, Links own, Shards shards) {
        if (config.cluster() == null || config.publicUrl() != null) {
            return subscriptionId -> own;
        }
        String scheme = config.tls() == null ? "http://" : "https://";
        return subscriptionId -> Links.of(
                config.signing(), scheme + requireNonNull(shards.otherNodes()).addressFor(subscriptionId));
    }
}
