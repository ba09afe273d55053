package io.belfry.policy.filter;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** One key with one policy in an index. A new policy for the key makes a new entry. */
final class IndexEntry<K> {
    final K key;
    final @Nullable FilterPolicy policy;
    /** Empty if every message has to be tried. */
    final List<Slot> slots;

    volatile boolean retired;

    IndexEntry(K key, @Nullable FilterPolicy policy, List<Slot> slots) {
        this.key = key;
        this.policy = policy;
        this.slots = slots;
    }

    boolean matches(FilterInput input) {
        return policy == null || policy.matches(input);
    }
}
