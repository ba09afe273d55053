package io.belfry.cli.bench;

import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;

/**
 * Tracks which messages were acknowledged and which were received. A copy can be received before its sender gets the
 * acknowledgement.
 */
final class MessageTally {
    private final BenchPlan plan;
    private final Payloads payloads;
    private final BitSet acknowledged = new BitSet();
    private final List<BitSet> arrived;
    private final int[] outstandingByQueue;
    private final int[] newestInGroup;
    private long sent;
    private long received;
    private long outstanding;
    private long duplicates;
    private long wrong;
    private long outOfOrder;

    MessageTally(BenchPlan plan, Payloads payloads) {
        this.plan = plan;
        this.payloads = payloads;
        this.arrived = Stream.generate(BitSet::new).limit(plan.copies()).toList();
        this.outstandingByQueue = new int[plan.queues()];
        this.newestInGroup = new int[plan.connections()];
    }

    void acknowledge(int id) {
        acknowledged.set(id);
        sent++;
        for (int copy = 0; copy < plan.copies(); copy++) {
            if (!arrived.get(copy).get(id)) {
                outstanding++;
                outstandingByQueue[plan.workload().isFiltered() ? payloads.queueOf(id) : copy]++;
            }
        }
    }

    /** @param group the message's FIFO group, or -1 */
    public void arrive(int queue, String body, int group) {
        int id = payloads.identify(body);
        boolean filtered = plan.workload().isFiltered();
        if (id < 0 || (filtered && payloads.queueOf(id) != queue)) {
            wrong++;
            return;
        }
        BitSet seen = arrived.get(filtered ? 0 : queue);
        if (seen.get(id)) {
            duplicates++;
            return;
        }
        seen.set(id);
        received++;
        if (acknowledged.get(id)) {
            outstanding--;
            outstandingByQueue[queue]--;
        }
        if (group >= 0) {
            outOfOrder += id < newestInGroup[group] ? 1 : 0;
            newestInGroup[group] = Math.max(id, newestInGroup[group]);
        }
    }

    long sent() {
        return sent;
    }

    long received() {
        return received;
    }

    /** Copies of acknowledged messages that have not arrived. */
    long outstanding() {
        return outstanding;
    }

    boolean hasOutstanding(int queue) {
        return outstandingByQueue[queue] > 0;
    }

    BenchReport.Check check(long errors) {
        return new BenchReport.Check(sent, outstanding, duplicates, wrong, outOfOrder, errors);
    }
}
