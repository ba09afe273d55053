package io.belfry.cluster;

import io.belfry.broker.shard.Shards;
import io.belfry.broker.state.ShardContext;
import io.belfry.broker.state.StateMachine;
import io.belfry.model.Clock;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Raises the cluster's version to the highest that all its nodes understand, once the same nodes have been together for
 * a while. The wait lets an older node return that was only restarting or frozen, and gives the operator time to roll back.
 */
final class VersionRaiser {
    static final Duration WAIT = Duration.ofMinutes(5);

    private static final Logger LOG = LoggerFactory.getLogger(VersionRaiser.class);

    private final Clock clock;
    private ShardAssignment assignment = ShardAssignment.NONE;
    private long unchangedSince;

    VersionRaiser(Clock clock) {
        this.clock = clock;
    }

    /** The wait starts again whenever a node joins or goes. */
    synchronized void observe(ShardAssignment next) {
        if (!next.members().equals(assignment.members())) {
            unchangedSince = clock.monotonicMillis();
        }
        assignment = next;
    }

    /** The version that may be stored now, or zero during the wait. */
    synchronized int allowed() {
        boolean settled = assignment.leaving().isEmpty() && clock.monotonicMillis() - unchangedSince >= WAIT.toMillis();
        return settled
                ? assignment.members().stream().mapToInt(Member::version).min().orElse(0)
                : 0;
    }

    /** Only the first shard's owner stores the version, so Kafka's fencing stops a node whose view is out of date. */
    void raiseIfDue(Shards shards) {
        int version = allowed();
        if (version <= shards.catalog().format().version() || !shards.host().isHere(0)) {
            return;
        }
        shards.tellFirst(state -> new VersionRecord(state.context()).raiseTo(version))
                .onFailure(fault -> LOG.warn("Will try again to raise the cluster's version: {}", fault.getMessage()));
    }

    private record VersionRecord(ShardContext context) implements StateMachine {
        void raiseTo(int version) {
            if (ClusterVersion.decode(context.transaction().get(ClusterStorage.FORMAT)) < version) {
                context.transaction().put(ClusterStorage.FORMAT, ClusterVersion.encode(version));
            }
        }
    }
}
