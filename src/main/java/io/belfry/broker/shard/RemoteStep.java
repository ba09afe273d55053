package io.belfry.broker.shard;

import io.belfry.broker.state.Reply;

/**
 * A step that can be sent to a shard on another node. It is a record of plain data, and so is its answer. Both are part
 * of the cluster's protocol, so after adding or changing one, run {@code WireSchemaTest} and do what it says.
 */
public interface RemoteStep<T> extends Shard.Step<T> {
    T run(ShardState state);

    @Override
    default void run(ShardState state, Reply<T> reply) {
        reply.succeed(run(state));
    }
}
