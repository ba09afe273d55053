package io.belfry.queue;

import io.belfry.kms.Vault;
import io.belfry.model.Arn;
import org.jspecify.annotations.Nullable;

/** Carries parcels to queues on this shard or another. A parcel is accepted once, or returned to its origin. */
public interface Post {
    /** The parcel's body must be held, or new, in this turn. */
    void send(Parcel parcel);

    /** For a queue on this shard. A refused parcel is not returned to its origin. */
    Acceptance offer(Parcel parcel);

    /** Exact for this shard's queues; for others, as last committed. */
    @Nullable
    QueueInfo find(Arn queue);

    Vault vault();

    /** Tells the trace of a topic's copy that its queue has dropped it. */
    void reportDropped(long bodyId, Header header, String reason);
}
