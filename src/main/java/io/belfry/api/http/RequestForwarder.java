package io.belfry.api.http;

import io.belfry.broker.shard.ShardAway;
import io.belfry.cluster.Cluster;
import io.belfry.common.model.ErrorCode;
import io.belfry.policy.access.CallerConnection;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** On a node of a cluster, takes one request to the node that has its shard. */
final class RequestForwarder {
    /** A shard that comes and goes more often than this is not worth waiting for. */
    private static final int MAX_RUNS = 3;

    private final Cluster cluster;
    private final Exchange exchange;
    private @Nullable CallerConnection origin;
    private int runs;

    RequestForwarder(Cluster cluster, Exchange exchange) {
        this.cluster = cluster;
        this.exchange = exchange;
    }

    /** Throws unless this node can judge the request. */
    void admit() {
        if (!cluster.isInTouch()) {
            throw ErrorCode.SERVICE_UNAVAILABLE.with("This node has lost touch with Kafka. Try again.");
        }
        origin = cluster.forwarding().originOf(exchange);
    }

    /** Where a request that another node passed on came from. */
    @Nullable
    CallerConnection origin() {
        return origin;
    }

    /**
     * If the fault only says that the shard is elsewhere, forwards the request and gives true.
     *
     * @param runAgain is called if the shard comes to this node meanwhile
     */
    boolean takesOver(Throwable fault, Runnable runAgain, Consumer<Throwable> refuse) {
        if (!(fault instanceof ShardAway away) || ++runs > MAX_RUNS) {
            return false;
        }
        cluster.forwarding()
                .pass(exchange, away.shard())
                .onComplete(
                        answered -> {
                            if (!answered) {
                                runAgain.run();
                            }
                        },
                        refuse::accept);
        return true;
    }
}
