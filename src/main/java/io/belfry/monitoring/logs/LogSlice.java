package io.belfry.monitoring.logs;

import io.belfry.common.crypto.Sealer;
import java.util.List;
import java.util.Map;

/** The chunks that one read took from the store. The caller decrypts them, which saves the shard's time. */
public final class LogSlice {
    private final LogQuery query;
    private final Map<Long, Chunk> chunksByNumber;
    private final boolean more;

    LogSlice(LogQuery query, Map<Long, Chunk> chunksByNumber, boolean more) {
        this.query = query;
        this.chunksByNumber = chunksByNumber;
        this.more = more;
    }

    /** Decrypts the events, oldest first. There is at least one if {@link #hasMore} is true. */
    public List<LogEvent> open(Sealer sealer) {
        return chunksByNumber.entrySet().stream()
                .flatMap(chunk -> chunk.getValue().open(chunk.getKey(), sealer).stream())
                .filter(query::covers)
                .toList();
    }

    /** Whether the query covers events beyond these. */
    public boolean hasMore() {
        return more;
    }
}
