package io.belfry.delivery.push;

import io.belfry.broker.topic.Outcome;
import io.vertx.core.Future;

/** One application's way to its platform. Making or using one throws InvalidDocumentException for unusable credentials. */
interface PushChannel {
    /** A failed future means that the platform could not be reached. */
    Future<Outcome> send(Payload payload, String token, long nowMillis);

    void close();
}
