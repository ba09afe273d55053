package io.belfry.model;

import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A resource's tags, sorted by key. */
public record Tags(NavigableMap<String, String> pairs) {
    public static final Tags NONE = new Tags(Collections.emptyNavigableMap());
    public static final int MAX_COUNT = 50;

    private static final int MAX_KEY_LENGTH = 128;
    private static final int MAX_VALUE_LENGTH = 256;

    public static Tags of(Map<String, String> pairs) {
        return NONE.with(pairs);
    }

    /** The reason why a caller may not set this tag, or null if the tag is valid. */
    public static @Nullable String faultIn(String key, String value) {
        if (key.isEmpty() || key.codePointCount(0, key.length()) > MAX_KEY_LENGTH) {
            return "Tag keys must be between 1 and " + MAX_KEY_LENGTH + " characters in length.";
        }
        if (value.codePointCount(0, value.length()) > MAX_VALUE_LENGTH) {
            return "Tag values must be between 0 and " + MAX_VALUE_LENGTH + " characters in length.";
        }
        return key.regionMatches(true, 0, "aws:", 0, 4)
                ? "Caller is an end user and not allowed to mutate system tags"
                : null;
    }

    public Tags with(Map<String, String> added) {
        if (added.isEmpty()) {
            return this;
        }
        NavigableMap<String, String> merged = new TreeMap<>(pairs);
        merged.putAll(added);
        return new Tags(Collections.unmodifiableNavigableMap(merged));
    }

    public Tags without(Collection<String> keys) {
        NavigableMap<String, String> rest = new TreeMap<>(pairs);
        keys.forEach(rest::remove);
        return new Tags(Collections.unmodifiableNavigableMap(rest));
    }
}
