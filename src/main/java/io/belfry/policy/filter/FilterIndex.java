package io.belfry.policy.filter;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the subscriptions of a topic whose policies match a message, trying only those that could.
 *
 * <p>One thread writes. Any number of threads may read at the same time, without locks.
 *
 * @param <K> what identifies a subscription
 */
public final class FilterIndex<K> {
    private final Map<K, IndexEntry<K>> entries = new HashMap<>();
    private final IndexBucket<K> alwaysTried = new IndexBucket<>();
    private volatile Map<FilterScope, SlotTree<K>> trees = Map.of();
    private volatile Put<K> latestPut = new Put<>(null);
    private volatile int size;

    /**
     * A put can move a subscription from a bucket that a reader has not reached to one that it has already passed. So
     * puts form a linked list, and a reader also tries those that ran during its search. Only readers keep the older
     * links from being collected.
     */
    private static final class Put<K> {
        /** Null at the start of the chain. */
        final @Nullable IndexEntry<K> entry;

        volatile boolean underWay;
        volatile @Nullable Put<K> next;

        Put(@Nullable IndexEntry<K> entry) {
            this.entry = entry;
            this.underWay = entry != null;
        }
    }

    /** Replaces the subscription's former policy. A null policy matches every message. */
    public void put(K id, @Nullable FilterPolicy policy) {
        List<IndexSlot> slots = policy == null ? List.of() : SlotChooser.choose(policy, tree(policy));
        IndexEntry<K> entry = new IndexEntry<>(id, policy, slots);
        Put<K> put = new Put<>(entry);
        latestPut.next = put;
        latestPut = put;

        retire(entries.put(id, entry));
        if (policy == null || slots.isEmpty()) {
            alwaysTried.add(entry);
        } else {
            slots.forEach(slot -> tree(policy).add(slot, entry));
        }
        size = entries.size();
        put.underWay = false;
    }

    public void remove(K id) {
        retire(entries.remove(id));
        size = entries.size();
    }

    public int size() {
        return size;
    }

    /** Returns each matching subscription once, in no particular order. */
    public List<K> matching(FilterInput input) {
        Put<K> first = latestPut;
        boolean firstOverlaps = first.underWay;

        List<K> ids = new ArrayList<>();
        alwaysTried.addMatches(input, Set.of(), ids);
        if (!trees.isEmpty()) {
            addIndexedMatches(input, ids);
        }

        Put<K> last = latestPut;
        if (!firstOverlaps && first == last) {
            return ids;
        }
        Set<K> distinct = new LinkedHashSet<>(ids);
        for (Put<K> put = firstOverlaps ? first : first.next; put != null; put = put == last ? null : put.next) {
            if (put.entry != null && put.entry.matches(input)) {
                distinct.add(put.entry.id);
            }
        }
        return new ArrayList<>(distinct);
    }

    private void addIndexedMatches(FilterInput input, List<K> ids) {
        Set<IndexBucket<K>> buckets = new LinkedHashSet<>();
        for (Map.Entry<FilterScope, SlotTree<K>> scoped : trees.entrySet()) {
            MessageField root = scoped.getValue().isEmpty() ? null : input.fields(scoped.getKey());
            if (root != null) {
                scoped.getValue().collect(root, buckets);
            }
        }
        Set<IndexEntry<K>> tried = new HashSet<>();
        for (IndexBucket<K> bucket : buckets) {
            bucket.addMatches(input, tried, ids);
        }
    }

    private void retire(@Nullable IndexEntry<K> entry) {
        if (entry == null) {
            return;
        }
        entry.retired = true;
        FilterPolicy policy = entry.policy;
        if (policy == null || entry.slots.isEmpty()) {
            alwaysTried.noteRetirement();
        } else {
            entry.slots.forEach(slot -> tree(policy).noteRetirement(slot.path(), slot.term()));
        }
    }

    /** Made on first use, as most topics have no filters. */
    private SlotTree<K> tree(FilterPolicy policy) {
        SlotTree<K> tree = trees.get(policy.scope());
        if (tree == null) {
            tree = new SlotTree<>();
            // An EnumMap has the same order in every process, so that a seed replays a simulation.
            Map<FilterScope, SlotTree<K>> more = new EnumMap<>(FilterScope.class);
            more.putAll(trees);
            more.put(policy.scope(), tree);
            trees = more;
        }
        return tree;
    }
}
