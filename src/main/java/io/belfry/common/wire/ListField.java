package io.belfry.common.wire;

import org.jspecify.annotations.Nullable;

/**
 * A list, as each protocol spells it.
 *
 * @param name the member's name in the service model, which JSON uses
 * @param flatName the name that Query repeats for each item; null where it nests them as {@code name.member.N}
 */
public record ListField(String name, @Nullable String flatName) {
    /** As SQS writes lists: {@code AttributeName.1}. */
    public static ListField flat(String name, String flatName) {
        return new ListField(name, flatName);
    }

    /** As SNS writes lists: {@code Tags.member.1}. */
    public static ListField nested(String name) {
        return new ListField(name, null);
    }
}
