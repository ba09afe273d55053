package io.belfry.cli.bench;

import io.vertx.core.Future;

/** Follows a benchmark, from its event loop. */
@FunctionalInterface
public interface Progress {
    /** Called about once a second. */
    void tell(String line);

    /** Called when all is sent and nothing yet received. Receiving starts once the future completes. */
    default Future<?> backlogSent() {
        tell("All sent. Receiving.");
        return Future.succeededFuture();
    }
}
