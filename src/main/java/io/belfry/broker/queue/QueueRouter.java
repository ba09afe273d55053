package io.belfry.broker.queue;

import io.belfry.broker.kms.KmsCipher;
import io.belfry.common.model.Arn;
import org.jspecify.annotations.Nullable;

/** Carries copies to queues on this shard or another. A copy is accepted once, or returned to its origin. */
public interface QueueRouter {
    /** The copy's body must be held, or new, in this turn. */
    void send(QueueCopy copy);

    /** For a queue on this shard. A refused copy is not returned to its origin. */
    Acceptance offer(QueueCopy copy);

    /** Exact for this shard's queues; for others, as last committed. */
    @Nullable
    QueueInfo find(Arn queue);

    KmsCipher kmsCipher();

    /** Tells the trace of a topic's copy that its queue has dropped it. */
    void reportDropped(long bodyId, CopyHeader header, String reason);
}
