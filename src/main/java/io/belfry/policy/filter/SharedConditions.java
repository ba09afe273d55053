package io.belfry.policy.filter;

import java.util.concurrent.atomic.AtomicReferenceArray;

/**
 * Lets policies share the conditions they have in common, such as one event type across many tenants. That saves
 * memory, and cache misses when matching. It is a cache of fixed size, in which a new condition replaces whichever had
 * the same index.
 */
final class SharedConditions {
    private static final int CAPACITY = 1024;
    /** Bounds what the table keeps alive. */
    private static final int MAX_CHARACTERS = 512;

    private static final AtomicReferenceArray<FilterCondition> RECENT = new AtomicReferenceArray<>(CAPACITY);

    private SharedConditions() {}

    static FilterCondition share(FilterCondition fresh) {
        String text = String.join(".", fresh.path()) + fresh.json();
        if (text.length() > MAX_CHARACTERS) {
            return fresh;
        }
        int index = Math.floorMod(text.hashCode(), CAPACITY);
        FilterCondition cached = RECENT.get(index);
        if (cached != null
                && cached.path().equals(fresh.path())
                && cached.json().equals(fresh.json())) {
            return cached;
        }
        RECENT.set(index, fresh);
        return fresh;
    }
}
