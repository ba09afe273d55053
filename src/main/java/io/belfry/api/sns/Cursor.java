package io.belfry.api.sns;

import static io.belfry.broker.topic.SnsErrors.invalid;

import io.belfry.api.Call;
import io.belfry.api.Page;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * Where a page of a stored listing starts.
 *
 * @param listing part of every token, so that one listing's token is refused by another
 */
record Cursor(String listing, String from, int pageSize) {
    static Cursor read(Call call, String parameter, String listing, int pageSize) {
        String position = Page.positionIn(call.params().text(parameter), listing, () -> invalid("NextToken"));
        return new Cursor(listing, position.substring(listing.length()), pageSize);
    }

    /** @param reader takes a position and a limit, and returns the items from that position */
    <T> Page<T> page(BiFunction<String, Integer, List<T>> reader, Function<T, String> position) {
        return Page.of(reader.apply(from, pageSize + 1).iterator(), pageSize, item -> listing + position.apply(item));
    }
}
