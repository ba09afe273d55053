package io.belfry.api.admin;

import static java.util.Objects.requireNonNullElse;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The part of a ranked listing that a request asks for. Ranks follow live counts, so paging uses an offset instead of a
 * token.
 */
record RankedPage(String search, int offset, int limit) {
    private static final int MAX_LIMIT = 200;

    static RankedPage of(@Nullable String search, int offset, @Nullable Integer limit) {
        if (offset < 0) {
            throw AdminCall.invalid("The offset must not be negative.");
        }
        return new RankedPage(
                requireNonNullElse(search, "").strip().toLowerCase(Locale.ROOT),
                offset,
                AdminCall.bounded("limit", limit, 50, MAX_LIMIT));
    }

    boolean finds(String text) {
        return search.isEmpty() || text.toLowerCase(Locale.ROOT).contains(search);
    }

    /** The comparator must use values that were already read, because a sort can fail if they change while it runs. */
    <T> List<T> from(List<T> all, Comparator<T> order) {
        return all.stream().sorted(order).skip(offset).limit(limit).toList();
    }
}
