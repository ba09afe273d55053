package io.belfry.policy.filter;

import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReferenceArray;

/**
 * The index entries of one slot. One thread changes them while others read. Additions are appended, and retired entries
 * stay until they are the majority, so that both take constant time on average.
 */
final class IndexBucket<K> {
    private volatile AtomicReferenceArray<IndexEntry<K>> entries = new AtomicReferenceArray<>(1);
    private int used;
    private int live;

    /** Only the writing thread may call this. */
    int size() {
        return live;
    }

    void add(IndexEntry<K> entry) {
        if (used == entries.length()) {
            repack();
        }
        entries.set(used++, entry);
        live++;
    }

    void noteRetirement() {
        live--;
        if (used > 2 * live) {
            repack();
        }
    }

    /** @param tried entries with several slots that other buckets have already offered */
    void addMatches(FilterInput input, Set<IndexEntry<K>> tried, List<K> ids) {
        AtomicReferenceArray<IndexEntry<K>> current = entries;
        for (int i = 0; i < current.length(); i++) {
            IndexEntry<K> entry = current.get(i);
            if (entry == null) {
                return;
            }
            if (!entry.retired && (entry.slots.size() <= 1 || tried.add(entry)) && entry.matches(input)) {
                ids.add(entry.id);
            }
        }
    }

    private void repack() {
        AtomicReferenceArray<IndexEntry<K>> packed = new AtomicReferenceArray<>(2 * live + 1);
        int kept = 0;
        for (int i = 0; i < used; i++) {
            IndexEntry<K> entry = entries.get(i);
            if (!entry.retired) {
                packed.set(kept++, entry);
            }
        }
        used = kept;
        entries = packed;
    }
}
