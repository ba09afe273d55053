package io.belfry.api;

import io.belfry.common.wire.Result;
import io.vertx.core.Future;

/**
 * One operation of an AWS API. Its class has the operation's name. It knows nothing of storage or of the wire format.
 */
public interface Action {
    /** May throw {@link io.belfry.model.ApiException} as well as fail with it. */
    Future<Result> handle(Call call);

    /** Whether AWS takes this call without a signature. */
    default boolean allowsUnsigned() {
        return false;
    }
}
