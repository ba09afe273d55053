package io.belfry.broker.queue;

import io.belfry.storage.Body;
import io.belfry.storage.StoreKeys;

/**
 * A message as it is seen without being received.
 *
 * @param key its store key, after which the next page can start
 */
public record PeekedMessage(byte[] key, CopyHeader header, Body body, boolean inFlight) {
    /** The shard's counter when the message joined the queue. */
    public long number() {
        return StoreKeys.numberAt(key, key.length - Long.BYTES);
    }
}
