package io.belfry.delivery.push;

import io.belfry.broker.topic.Outcome;
import io.vertx.core.Future;

/**
 * One application's client of its push platform. Creating or using it throws InvalidDocumentException if the
 * credentials are unusable.
 */
interface PushChannel {
    /** A failed future means that the platform could not be reached. */
    Future<Outcome> send(Payload payload, String token, long nowMillis);

    void close();
}
