package io.belfry.policy.filter;

import java.util.concurrent.atomic.AtomicReferenceArray;

/**
 * Lets policies share the conditions they have in common, such as one event type across many tenants. That saves
 * memory, and cache misses when matching. Best effort: a newcomer displaces whatever held its seat.
 */
final class SharedConditions {
    private static final int SEATS = 1024;
    /** Bounds what the table keeps alive. */
    private static final int MAX_CHARACTERS = 512;

    private static final AtomicReferenceArray<FilterCondition> RECENT = new AtomicReferenceArray<>(SEATS);

    private SharedConditions() {}

    static FilterCondition share(FilterCondition fresh) {
        String text = String.join(".", fresh.path()) + fresh.json();
        if (text.length() > MAX_CHARACTERS) {
            return fresh;
        }
        int seat = Math.floorMod(text.hashCode(), SEATS);
        FilterCondition seated = RECENT.get(seat);
        if (seated != null
                && seated.path().equals(fresh.path())
                && seated.json().equals(fresh.json())) {
            return seated;
        }
        RECENT.set(seat, fresh);
        return fresh;
    }
}
