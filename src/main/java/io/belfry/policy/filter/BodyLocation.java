package io.belfry.policy.filter;

import org.jspecify.annotations.Nullable;

/** Identifies an array in a JSON body, or an object that is an element of one. Compared by identity. */
final class BodyLocation {
    /** The location of values that are not inside any array of objects. */
    static final BodyLocation TOP = new BodyLocation(null, false);

    final @Nullable BodyLocation parent;
    final boolean isArray;

    BodyLocation(@Nullable BodyLocation parent, boolean isArray) {
        this.parent = parent;
        this.isArray = isArray;
    }
}
