package io.belfry.trial;

import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The numbered messages that one receiver is owed, and those that it has taken. */
final class Flow {
    private static final String FILLER = "0123456789abcdefghijklmnopqrstuvwxyz".repeat(4096);
    private final String name;
    private final Findings findings;
    private final BitSet offered = new BitSet();
    private final BitSet acknowledged = new BitSet();
    private final BitSet taken = new BitSet();
    private final Map<String, Integer> newestInGroup = new HashMap<>();
    private long repeats;

    Flow(String name, Findings findings) {
        this.name = name;
        this.findings = findings;
    }

    /** Mostly up to 2 KiB, and now and then 100 KiB. */
    static String body(int number) {
        int start = number % 36;
        return number + " " + FILLER.substring(start, start + (number % 101 == 100 ? 100 << 10 : number % 32 * 64));
    }

    static int numberOf(String body) {
        return Integer.parseInt(body, 0, body.indexOf(' '), 10);
    }

    /** Makes the call that sends these messages, which the flows are then owed. */
    static void send(List<Integer> numbers, List<Flow> flows, Runnable call) {
        flows.forEach(flow -> flow.mark(flow.offered, numbers));
        call.run();
        flows.forEach(flow -> flow.mark(flow.acknowledged, numbers));
    }

    /** @param group null where no order is promised */
    synchronized void take(String body, @Nullable String group) {
        int number = numberOf(body);
        findings.check(offered.get(number), name + " got a message that was not meant for it");
        findings.check(body.equals(body(number)), name + " got a damaged message");
        if (taken.get(number)) {
            repeats++;
        } else if (group != null) {
            findings.check(newestInGroup.merge(group, number, Math::max) == number, name + " got a group out of order");
        }
        taken.set(number);
    }

    synchronized int missing() {
        BitSet owed = (BitSet) acknowledged.clone();
        owed.andNot(taken);
        return owed.cardinality();
    }

    synchronized int acknowledged() {
        return acknowledged.cardinality();
    }

    private synchronized void mark(BitSet set, List<Integer> numbers) {
        numbers.forEach(set::set);
    }

    @Override
    public synchronized String toString() {
        return "%-14s %,8d acknowledged, %d missing, %,d repeated".formatted(name, acknowledged(), missing(), repeats);
    }
}
