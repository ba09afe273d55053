package io.belfry.model;

/** A check that always runs, unlike {@code assert}. A failed one makes the shard reload from its store. */
public final class Invariant {
    private Invariant() {}

    public static void check(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalStateException(otherwise);
        }
    }
}
