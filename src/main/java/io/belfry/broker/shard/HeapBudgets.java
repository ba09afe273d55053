package io.belfry.broker.shard;

/**
 * How much of the heap all shards together may spend on messages that are out with consumers and endpoints.
 *
 * @param leaseBytes for received messages that have not been deleted
 * @param attemptBytes for the bodies of delivery attempts that are under way
 */
public record HeapBudgets(long leaseBytes, long attemptBytes) {
    /** Enough for two queues at SQS's limit of messages in flight, with a FIFO group for each message. */
    private static final long LEASE_BYTES_OF_TWO_QUEUES = 120L << 20;

    /**
     * Leases get a quarter of the heap, and up to half of a small one. An attempt takes several times its body: sealed, opened, in its envelope, and on the wire.
     */
    public static HeapBudgets ofHeap(long heapBytes) {
        long leaseBytes = Math.min(heapBytes / 100 * 48, Math.max(LEASE_BYTES_OF_TWO_QUEUES, heapBytes / 4));
        return new HeapBudgets(leaseBytes, heapBytes / 16);
    }
}
