package io.belfry.cli.bench;

import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;

/** What was acknowledged and what has arrived. A copy can arrive before its sender hears the acknowledgement. */
final class Ledger {
    private final BenchPlan plan;
    private final Payloads payloads;
    private final BitSet acknowledged = new BitSet();
    private final List<BitSet> arrived;
    private final int[] owedByQueue;
    private final int[] newestInGroup;
    private long sent;
    private long received;
    private long owed;
    private long duplicates;
    private long wrong;
    private long outOfOrder;

    Ledger(BenchPlan plan, Payloads payloads) {
        this.plan = plan;
        this.payloads = payloads;
        this.arrived = Stream.generate(BitSet::new).limit(plan.copies()).toList();
        this.owedByQueue = new int[plan.queues()];
        this.newestInGroup = new int[plan.connections()];
    }

    void acknowledge(int id) {
        acknowledged.set(id);
        sent++;
        for (int copy = 0; copy < plan.copies(); copy++) {
            if (!arrived.get(copy).get(id)) {
                owed++;
                owedByQueue[plan.workload().isFiltered() ? payloads.queueOf(id) : copy]++;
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
            owed--;
            owedByQueue[queue]--;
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
    long owed() {
        return owed;
    }

    boolean isOwedBy(int queue) {
        return owedByQueue[queue] > 0;
    }

    BenchReport.Check check(long errors) {
        return new BenchReport.Check(sent, owed, duplicates, wrong, outOfOrder, errors);
    }
}
