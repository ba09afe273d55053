package io.belfry.broker.shard;

import io.belfry.policy.access.CallerConnection;
import io.vertx.core.Future;
import java.util.UUID;

/** What the shards and their callers need from the rest of a cluster. */
public interface OtherNodes {
    /** Runs a step, which must be a record, on the node that owns the shard. It waits while the shard has no owner. */
    <T> Future<T> runOnOwner(int shard, Shard.Step<T> step);

    /** Brings the catalog's meters up to date with what every node has counted. */
    Future<?> gatherMeters();

    /** Whether this node is in touch with the rest, and serves the shards that it should. */
    boolean isReady();

    /** Makes a subscription id from which {@link #addressFor} can tell the node that the caller reached. */
    UUID newSubscriptionId(CallerConnection connection);

    /** The advertised address of the node that the subscription was made through, or of this one if that has gone. */
    String addressFor(UUID subscriptionId);
}
