package io.belfry.api;

import io.belfry.model.Tags;
import io.belfry.policy.access.AccessRequest;
import io.belfry.policy.access.Decision;
import io.belfry.policy.access.Refusal;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A setting that makes one resource write into another, such as a subscription or a redrive policy. The server does
 * that writing, so without a check here a caller could write to any resource that it can name.
 *
 * @param write the permission that the caller would need to write to the target itself
 * @param equivalents other permissions that are worth as much, such as setting the target's policy
 * @param admitted whether the target's own settings let the source in
 * @param howToAdmit the setting of the target that would do so, or null if it has none
 */
record ResourceLink(
        Need write,
        List<Need> equivalents,
        boolean admitted,
        @Nullable String howToAdmit) {
    record Need(String action, Access.Reach reach, PolicyResource resource) {
        @Nullable
        Refusal refusalOf(Requester who) {
            return who.refusal(action, reach, resource, UnaryOperator.identity());
        }
    }

    /** Null if the caller may make the link. This is the one rule for all kinds of link. */
    @Nullable
    Refusal refusalOf(Requester who) {
        PolicyResource target = write.resource;
        if (who.isRootOf(target.arn().account())) {
            return null;
        }
        AccessRequest request = who.request(write.action, target.arn());
        if (!who.identity().isMemberOf(target.arn().account())) {
            // The other account's policy is checked at each delivery. Nothing is read here, so nothing is revealed.
            return Refusal.byOwnDeny(request.withResourceTags(Tags.NONE));
        }
        if (admitted) {
            return Refusal.byOwnDeny(request.withResourceTags(target.tags()));
        }
        Refusal refusal = write.refusalOf(who);
        if (refusal == null || refusal.decision() instanceof Decision.Denied) {
            return refusal;
        }
        return equivalents.stream().anyMatch(need -> need.refusalOf(who) == null) ? null : refusal;
    }

    /** Added to a refusal, because the refusal names an action that the caller did not call. */
    String explanation() {
        return ". Whoever makes one resource write into another needs that permission"
                + (howToAdmit == null ? "." : ", unless " + howToAdmit + '.');
    }
}
