package io.belfry.delivery;

import io.belfry.broker.topic.Attempt;
import io.belfry.broker.topic.Outcome;
import io.vertx.core.Future;

/**
 * Makes one delivery attempt over one protocol, and says what the answer means. The broker handles retries, dead
 * letters and keeping.
 */
@FunctionalInterface
public interface Sender {
    /** Always called on the same event loop. A failed future counts as worth a retry. */
    Future<Outcome> send(Attempt attempt);
}
