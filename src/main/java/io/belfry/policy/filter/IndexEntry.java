package io.belfry.policy.filter;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A subscription and its policy in a {@link FilterIndex}. A new policy makes a new entry. */
final class IndexEntry<K> {
    final K id;
    final @Nullable FilterPolicy policy;
    /** Empty if the policy has to be tried on every message. */
    final List<IndexSlot> slots;

    volatile boolean retired;

    IndexEntry(K id, @Nullable FilterPolicy policy, List<IndexSlot> slots) {
        this.id = id;
        this.policy = policy;
        this.slots = slots;
    }

    boolean matches(FilterInput input) {
        return policy == null || policy.matches(input);
    }
}
