package io.belfry.delivery;

import io.belfry.broker.topic.Attempt;
import io.belfry.broker.topic.Outcome;
import io.vertx.core.Future;

/** One protocol: how to send, and what the answer means. Retries, dead letters and keeping are not its concern. */
@FunctionalInterface
public interface Sender {
    /** Always called on the same event loop. A failed future counts as worth a retry. */
    Future<Outcome> send(Attempt attempt);
}
