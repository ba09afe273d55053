package io.belfry.broker.shard;

import io.belfry.broker.state.Reply;

/**
 * A step for a shard that the asker has no other business with, and that may therefore be on another node. It is a
 * record of plain data, and so is its answer.
 */
public interface RemoteStep<T> extends Shard.Step<T> {
    T run(ShardState state);

    @Override
    default void run(ShardState state, Reply<T> reply) {
        reply.succeed(run(state));
    }
}
