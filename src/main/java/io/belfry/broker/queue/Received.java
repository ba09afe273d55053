package io.belfry.broker.queue;

import io.belfry.storage.Body;

/**
 * A message as a receive hands it out.
 *
 * @param sequenceNumber 0 in a standard queue
 */
public record Received(Receipt receipt, CopyHeader header, long sequenceNumber, Body body) {}
