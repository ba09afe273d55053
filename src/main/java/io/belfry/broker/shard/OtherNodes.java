package io.belfry.broker.shard;

import io.belfry.policy.access.CallerConnection;
import io.vertx.core.Future;
import java.util.UUID;

/** The other nodes of a cluster, as shards and those who ask them need them. */
public interface OtherNodes {
    /** Takes a step that is a record to its shard, wherever that is or is about to be. */
    <T> Future<T> carry(int shard, Shard.Step<T> step);

    /** Brings the catalog's meters up to date with what every node has counted. */
    Future<?> gatherMeters();

    /** Whether this node is in touch with the rest, and serves the shards that it should. */
    boolean isReady();

    /** An id by which {@link #addressFor} finds the node that the caller reached. */
    UUID newSubscriptionId(CallerConnection connection);

    /** The advertised address of the node that the subscription was made through, or of this one if that has gone. */
    String addressFor(UUID subscriptionId);
}
