package io.belfry.model;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Parses attributes, given as names and text by an API call or a stored record, into typed settings. */
public final class AttributeChanges {
    private final Map<String, String> changes;
    private final Set<String> unread;
    private final Map<String, String> unchanged = new HashMap<>();

    public AttributeChanges(Map<String, String> changes) {
        this.changes = changes;
        this.unread = new LinkedHashSet<>(changes.keySet());
    }

    /** Has a current value treated as a change, unless there is a real one. */
    public <T> void parseAgain(String name, @Nullable T current, Function<T, String> text) {
        if (!unread.contains(name)) {
            show(unchanged, name, current, text);
        }
    }

    /** The new value if the attribute is among the changes, else the current one. */
    public <T> T take(String name, T current, Function<String, T> parse) {
        String text = takeText(name);
        return text == null ? current : parse.apply(text);
    }

    /** Like {@link #take}, but empty text removes the attribute. */
    public <T> @Nullable T takeOptional(String name, @Nullable T current, Function<String, @Nullable T> parse) {
        String text = takeText(name);
        if (text == null) {
            return current;
        }
        return text.isEmpty() ? null : parse.apply(text);
    }

    /** The name of an attribute that no call has taken, or null if all were taken. */
    public @Nullable String unknownName() {
        return unread.isEmpty() ? null : unread.iterator().next();
    }

    private @Nullable String takeText(String name) {
        String text = changes.get(name);
        return unread.remove(name) ? text : unchanged.remove(name);
    }

    /** Null unless the text is true or false, in any case. */
    public static @Nullable Boolean parseFlag(String text) {
        if (text.equalsIgnoreCase("true")) {
            return true;
        }
        return text.equalsIgnoreCase("false") ? Boolean.FALSE : null;
    }

    /** Null unless the text is an integer within the bounds. */
    public static @Nullable Integer parseNumber(String text, int least, int most) {
        try {
            int number = Integer.parseInt(text);
            return number >= least && number <= most ? number : null;
        } catch (NumberFormatException notOne) {
            return null;
        }
    }

    /** Adds an attribute's text to a listing, unless it is unset. */
    public static <T> void show(Map<String, String> listing, String name, @Nullable T value, Function<T, String> text) {
        if (value != null) {
            listing.put(name, text.apply(value));
        }
    }
}
