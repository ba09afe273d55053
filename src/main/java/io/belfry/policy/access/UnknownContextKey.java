package io.belfry.policy.access;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Wraps a clause whose condition keys may be unknown. If one is, the clause holds in a Deny and fails in an Allow, so
 * the doubt always counts against the caller.
 */
record UnknownContextKey(Clause clause, ContextKey[] keys, boolean inDeny) implements Clause {

    static Clause around(Clause clause, List<ContextKey> keys, boolean inDeny) {
        return keys.isEmpty() ? clause : new UnknownContextKey(clause, keys.toArray(ContextKey[]::new), inDeny);
    }

    @Override
    public boolean holds(AccessRequest request) {
        return unknownKey(request) == null ? clause.holds(request) : inDeny;
    }

    @Override
    public String explain(AccessRequest request) {
        ContextKey unknown = unknownKey(request);
        return unknown == null
                ? clause.explain(request)
                : "the value of " + unknown.name() + " is not known for this action";
    }

    private @Nullable ContextKey unknownKey(AccessRequest request) {
        for (ContextKey key : keys) {
            if (!key.isKnownIn(request)) {
                return key;
            }
        }
        return null;
    }
}
