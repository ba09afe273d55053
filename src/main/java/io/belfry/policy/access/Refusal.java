package io.belfry.policy.access;

import org.jspecify.annotations.Nullable;

/** Says which policy refuses a request, by AWS's rules for combining identity policies with a resource's policy. */
public record Refusal(Side side, Decision decision) {
    public enum Side {
        IDENTITY,
        RESOURCE
    }

    /**
     * Null if the request is allowed. An allowed request builds no explanation.
     *
     * @param policy the resource's
     */
    public static @Nullable Refusal of(Identity who, AccessRequest request, @Nullable Policy policy) {
        UserPolicies own = who instanceof Identity.User user ? user.policies() : null;
        Decision denial = own == null ? null : own.denial(request);
        if (denial != null) {
            return new Refusal(Side.IDENTITY, denial);
        }
        denial = policy == null ? null : policy.denial(request);
        if (denial != null) {
            return new Refusal(Side.RESOURCE, denial);
        }
        Refusal byIdentity = own == null ? null : unlessAllowed(own, request, policy);
        if (byIdentity != null) {
            return byIdentity;
        }
        if (who.isMemberOf(request.resource().account()) || (policy != null && policy.grant(request) != null)) {
            return null;
        }
        return new Refusal(
                Side.RESOURCE, policy == null ? new Decision.NotAllowed("it has no policy") : policy.evaluate(request));
    }

    /**
     * As {@link #of}, for a KMS key. Its policy must allow every caller, even one from its own account. If it allows
     * only the account, or the caller is a user of another account, the identity policies must allow the request too.
     */
    public static @Nullable Refusal ofKey(AccessRequest request, Policy policy) {
        UserPolicies own = request.identity() instanceof Identity.User user ? user.policies() : null;
        Refusal denied = byOwnDeny(request);
        if (denied != null) {
            return denied;
        }
        Decision decision = policy.evaluate(request);
        if (!decision.allowed()) {
            return new Refusal(Side.RESOURCE, decision);
        }
        return own == null ? null : unlessAllowed(own, request, policy);
    }

    /** Within an account the resource's policy is enough, unless it only delegates to the account. */
    private static @Nullable Refusal unlessAllowed(UserPolicies own, AccessRequest request, @Nullable Policy policy) {
        boolean allowed = own.grant(request) != null
                || (policy != null
                        && request.resource().account().equals(request.principalAccount())
                        && policy.grant(request.withoutDelegation()) != null);
        return allowed ? null : new Refusal(Side.IDENTITY, own.whyNot(request));
    }

    /** The Deny in the identity's own policies that applies, or null. */
    public static @Nullable Refusal byOwnDeny(AccessRequest request) {
        Decision denial = request.identity() instanceof Identity.User user
                ? user.policies().denial(request)
                : null;
        return denial == null ? null : new Refusal(Side.IDENTITY, denial);
    }

    /**
     * The only thing that an account is told when a resource of another account refuses it. The text is the same for
     * every cause, so it reveals neither a policy nor whether the resource exists.
     */
    public static String ofAnotherAccount(String resource) {
        return resource + " belongs to another account, and refused";
    }

    /** In AWS's words. It quotes nothing of any policy. */
    public String summary(String action) {
        boolean identity = side == Side.IDENTITY;
        return decision instanceof Decision.Denied
                ? "with an explicit deny in " + (identity ? "an identity" : "a resource") + "-based policy"
                : "because no " + (identity ? "identity" : "resource") + "-based policy allows the " + action
                        + " action";
    }
}
