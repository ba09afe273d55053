package io.belfry.broker.shard;

/**
 * How much of the heap all shards together may spend on messages that are out with consumers and endpoints.
 *
 * @param leaseBytes for received messages that have not been deleted
 * @param attemptBytes for the bodies of delivery attempts that are under way
 */
public record HeapBudgets(long leaseBytes, long attemptBytes) {
    /**
     * In a heap of 256 MB, the leases suffice for two queues at SQS's limit of messages in flight, with a FIFO group for
     * each message. An attempt takes several times its body: sealed, opened, in its envelope, and on the wire.
     */
    public static HeapBudgets ofHeap(long heapBytes) {
        return new HeapBudgets(heapBytes / 100 * 48, heapBytes / 16);
    }
}
