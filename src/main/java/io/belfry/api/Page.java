package io.belfry.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.model.ApiException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One page of a listing.
 *
 * @param nextToken null on the last page
 */
public record Page<T>(List<T> items, @Nullable String nextToken) {

    /** @param position gives an item's position, from which the next page can start */
    public static <T> Page<T> of(Iterator<T> from, int size, Function<T, String> position) {
        List<T> items = new ArrayList<>();
        while (items.size() < size && from.hasNext()) {
            items.add(from.next());
        }
        return new Page<>(items, from.hasNext() ? tokenOf(position.apply(from.next())) : null);
    }

    public static String tokenOf(String position) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(position.getBytes(UTF_8));
    }

    /** The position in a token, which must start with the prefix, or the prefix itself if there is no token. */
    public static String positionIn(@Nullable String token, String prefix, Supplier<ApiException> invalid) {
        if (token == null || token.isEmpty()) {
            return prefix;
        }
        String position;
        try {
            position = new String(Base64.getUrlDecoder().decode(token), UTF_8);
        } catch (IllegalArgumentException notBase64) {
            throw invalid.get();
        }
        if (!position.startsWith(prefix)) {
            throw invalid.get();
        }
        return position;
    }
}
