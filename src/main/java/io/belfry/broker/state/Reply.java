package io.belfry.broker.state;

import io.belfry.model.ApiException;

/** A caller that waits for a shard. The answer leaves only once the turn that gave it is committed. */
public interface Reply<T> {
    void succeed(T value);

    void fail(ApiException error);

    /** Whether the caller has gone, so that nothing should be leased to it. */
    boolean isAbandoned();
}
