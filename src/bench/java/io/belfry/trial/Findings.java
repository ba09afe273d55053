package io.belfry.trial;

import java.util.LinkedHashMap;
import java.util.Map;

/** What a trial found wrong. It goes on after a finding, and fails at its end. */
final class Findings {
    private final Map<String, Integer> counts = new LinkedHashMap<>();

    synchronized void add(String finding) {
        if (counts.merge(finding, 1, Integer::sum) == 1) {
            System.out.println("FAULT: " + finding);
        }
    }

    void check(boolean holds, String otherwise) {
        if (!holds) {
            add(otherwise);
        }
    }

    /** Ends the process, whose threads may still be driving traffic. */
    synchronized void exit() {
        counts.forEach((finding, count) -> System.out.println("FAILED, " + count + " times: " + finding));
        System.out.println(counts.isEmpty() ? "Passed." : "Failed.");
        System.exit(counts.isEmpty() ? 0 : 1);
    }
}
