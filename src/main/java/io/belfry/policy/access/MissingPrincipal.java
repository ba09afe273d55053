package io.belfry.policy.access;

/** A statement that does not say whom it is about allows nobody, and denies everybody. */
record MissingPrincipal(boolean inDeny) implements Clause {
    @Override
    public boolean holds(AccessRequest request) {
        return inDeny;
    }

    @Override
    public String explain(AccessRequest request) {
        return "it has no Principal";
    }
}
