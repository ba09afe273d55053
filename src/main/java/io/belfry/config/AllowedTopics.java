package io.belfry.config;

import io.belfry.model.Arn;
import io.belfry.policy.access.Refusal;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The topics that may deliver to a function or stream.
 *
 * @param listed null for every topic of the target's own account
 */
public record AllowedTopics(Arn target, @Nullable Set<Arn> listed) {
    static AllowedTopics read(Arn target, ConfigValue list, ResourceNames topics) {
        return new AllowedTopics(
                target, list.isAbsent() ? null : Set.copyOf(list.list(topic -> topics.resolve(topic, target))));
    }

    /** Why a delivery to a function or stream is refused, in the words that the topic's account may read. */
    public static String toldTo(Arn topic, String target, String reason) {
        return Arn.parse(target).account().equals(topic.account()) ? reason : Refusal.ofAnotherAccount(target);
    }

    /** Why the topic is refused, or null. */
    public @Nullable String refusal(Arn topic) {
        boolean allowed = listed == null ? topic.account().equals(target.account()) : listed.contains(topic);
        return allowed
                ? null
                : target + " does not allow " + topic + "; list that under its 'topics' in the config file";
    }
}
