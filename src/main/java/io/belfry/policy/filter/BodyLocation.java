package io.belfry.policy.filter;

import org.jspecify.annotations.Nullable;

/** An array in a body, or an object within one. Compared by identity. */
final class BodyLocation {
    /** Outside every array. */
    static final BodyLocation TOP = new BodyLocation(null, false);

    final @Nullable BodyLocation parent;
    final boolean isArray;

    BodyLocation(@Nullable BodyLocation parent, boolean isArray) {
        this.parent = parent;
        this.isArray = isArray;
    }
}
