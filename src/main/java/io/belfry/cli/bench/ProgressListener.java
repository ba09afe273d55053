package io.belfry.cli.bench;

import io.vertx.core.Future;

/** Receives a benchmark's progress, on the benchmark's event loop. */
@FunctionalInterface
public interface ProgressListener {
    /** Called about once a second. */
    void tell(String line);

    /** Called when all is sent and nothing yet received. Receiving starts once the future completes. */
    default Future<?> backlogSent() {
        tell("All sent. Receiving.");
        return Future.succeededFuture();
    }
}
