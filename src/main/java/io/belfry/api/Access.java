package io.belfry.api;

import io.belfry.api.access.AccessKeys;
import io.belfry.api.access.AuditLog;
import io.belfry.api.access.Quotas;
import io.belfry.common.model.Arn;
import io.belfry.common.model.Clock;
import java.util.Set;

/**
 * What decides whether requests get in. Each request has its own {@link Permit}.
 *
 * @param lenient whether a denial is only reported
 * @param feeds the queues that the server reads for functions, as their account's root
 */
public record Access(AccessKeys keys, Quotas quotas, AuditLog audit, Clock clock, boolean lenient, Set<Arn> feeds) {
    public Access(AccessKeys keys, Quotas quotas, AuditLog audit, Clock clock, boolean lenient) {
        this(keys, quotas, audit, clock, lenient, Set.of());
    }

    /** Who can be allowed an action on a resource. */
    public enum Reach {
        /** Its own account, and others if its policy allows them. */
        SHAREABLE,
        /** Its own account alone. */
        OWNER,
        /** As SHAREABLE, but the owner's root always, or a wrong policy could never be mended. */
        SHAREABLE_AND_ROOT,
        /** As OWNER, but its root always. */
        ROOT;

        boolean admitsOthers() {
            return this == SHAREABLE || this == SHAREABLE_AND_ROOT;
        }

        boolean isDeniable() {
            return this == SHAREABLE || this == OWNER;
        }
    }
}
