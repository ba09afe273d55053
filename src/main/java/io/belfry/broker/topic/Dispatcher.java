package io.belfry.broker.topic;

/** Makes delivery attempts outside the shard. It is called on the shard's thread, after a commit, and must not block. */
@FunctionalInterface
public interface Dispatcher {
    void dispatch(Attempt attempt);
}
