package io.belfry.broker.shard;

import io.belfry.model.ApiException;
import io.belfry.model.ErrorCode;

/**
 * Says that the shard is not running here, so nothing was done. A cluster forwards the request to the shard's owner.
 */
public final class ShardAway extends ApiException {
    private static final long serialVersionUID = 1;

    private final int shard;

    public ShardAway(int shard) {
        super(
                ErrorCode.SERVICE_UNAVAILABLE,
                "The shard with this resource is not available: it is stopping, moving or cannot reach its store. Try again.");
        this.shard = shard;
    }

    public int shard() {
        return shard;
    }
}
