package io.belfry.policy.filter;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Picks the condition under which each branch of a policy is indexed: the one whose buckets are smallest. */
final class SlotChooser {
    private SlotChooser() {}

    /** Empty if some branch can match a message that has none of its policy keys. */
    static List<IndexSlot> choose(FilterPolicy policy, SlotTree<?> tree) {
        Set<IndexSlot> chosen = new HashSet<>();
        for (Branch branch : policy.branches()) {
            List<IndexSlot> slots = cheapest(branch, tree);
            if (slots.isEmpty()) {
                return List.of();
            }
            chosen.addAll(slots);
        }
        return List.copyOf(chosen);
    }

    private static List<IndexSlot> cheapest(Branch branch, SlotTree<?> tree) {
        List<IndexSlot> best = List.of();
        long lowestCost = Long.MAX_VALUE;
        for (FilterCondition condition : branch.conditions()) {
            if (condition.allowsAbsence()) {
                continue;
            }
            List<IndexSlot> slots = condition.rules().stream()
                    .flatMap(rule -> rule.terms().stream())
                    .map(term -> new IndexSlot(condition.path(), term))
                    .toList();
            long cost = slots.stream().mapToLong(slot -> cost(slot, tree)).sum();
            if (cost < lowestCost) {
                lowestCost = cost;
                best = slots;
            }
        }
        return best;
    }

    /** Every message that has the field visits its presence bucket, so that bucket's cost grows much faster. */
    private static long cost(IndexSlot slot, SlotTree<?> tree) {
        long size = tree.bucketSize(slot) + 1L;
        return slot.term().equals(Term.PRESENT) ? 4 * size * size : size;
    }
}
