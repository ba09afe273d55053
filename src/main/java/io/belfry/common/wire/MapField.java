package io.belfry.common.wire;

import org.jspecify.annotations.Nullable;

/**
 * A map, as each protocol spells it.
 *
 * @param name the member's name in the service model, which JSON uses
 * @param flatName the name that Query repeats for each pair; null where it nests them as {@code name.entry.N}
 */
public record MapField(String name, @Nullable String flatName, String keyName, String valueName) {
    /** As SQS writes maps: {@code Attribute.1.Name}. */
    public static MapField flat(String name, String flatName, String keyName, String valueName) {
        return new MapField(name, flatName, keyName, valueName);
    }

    /** As SNS writes maps: {@code Attributes.entry.1.key}. */
    public static MapField nested(String name, String keyName, String valueName) {
        return new MapField(name, null, keyName, valueName);
    }
}
