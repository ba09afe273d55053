package io.belfry.delivery.firehose;

import io.belfry.broker.topic.Outcome;
import io.vertx.core.Future;
import java.util.List;

/** Where a stream's records become durable. */
interface Sink {
    /**
     * Gives each record's outcome, in their order. The future never fails.
     *
     * @param oldestMillis when the first of them arrived
     */
    Future<List<Outcome>> write(List<byte[]> records, long oldestMillis);

    /** The most records in one write. Each buffered record has a memory overhead, so every sink needs a limit. */
    default int maxRecords() {
        return 100_000;
    }

    default int maxRecordBytes() {
        return Integer.MAX_VALUE;
    }
}
