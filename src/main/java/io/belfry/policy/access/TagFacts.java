package io.belfry.policy.access;

import io.belfry.model.Tags;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The tags that conditions can ask about. Null means unknown, and not that there are none.
 *
 * @param given the tags that the request sets
 * @param removed the keys of the tags that the request removes
 */
public record TagFacts(@Nullable Tags ofResource, @Nullable Map<String, String> given, Collection<String> removed) {
    static final TagFacts UNKNOWN = new TagFacts(null, null, List.of());

    /** Conditions ignore the case of a tag's key, so several of a resource's tags can match. */
    static List<String> valuesOf(String key, @Nullable Map<String, String> tags) {
        List<String> values = new ArrayList<>(1);
        if (tags != null) {
            tags.forEach((name, value) -> {
                if (name.equalsIgnoreCase(key)) {
                    values.add(value);
                }
            });
        }
        return values;
    }

    List<String> keys() {
        return Stream.concat(given == null ? Stream.empty() : given.keySet().stream(), removed.stream())
                .toList();
    }
}
