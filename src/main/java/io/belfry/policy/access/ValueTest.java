package io.belfry.policy.access;

import java.util.List;

/** One value from a policy, ready to be compared with the request's. */
interface ValueTest {
    boolean matches(String actual, AccessRequest request);

    /** The keys that its policy variables name. */
    default List<ContextKey> variables() {
        return List.of();
    }
}
