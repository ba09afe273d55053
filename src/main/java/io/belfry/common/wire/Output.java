package io.belfry.common.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.model.Content;
import java.time.Instant;
import java.util.Base64;
import java.util.Collection;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Writes a result's members in whichever protocol was asked for. Null is left out; an empty collection is not. */
public interface Output {
    void text(String name, @Nullable String value);

    /** A message's text, which is already UTF-8. */
    default void body(String name, Content message) {
        text(name, new String(message.text(), UTF_8));
    }

    default void blob(String name, byte[] value) {
        text(name, Base64.getEncoder().encodeToString(value));
    }

    default void number(String name, long value) {
        text(name, Long.toString(value));
    }

    default void flag(String name, boolean value) {
        text(name, Boolean.toString(value));
    }

    default void decimal(String name, double value) {
        text(name, Double.toString(value));
    }

    default void timestamp(String name, long millis) {
        text(name, Instant.ofEpochMilli(millis).toString());
    }

    void struct(String name, Result members);

    default void decimals(ListField field, Collection<Double> values) {
        texts(field, values.stream().map(String::valueOf).toList());
    }

    default void timestamps(ListField field, Collection<Long> millis) {
        texts(
                field,
                millis.stream()
                        .map(time -> Instant.ofEpochMilli(time).toString())
                        .toList());
    }

    void texts(ListField field, Collection<String> values);

    <T> void structs(ListField field, Collection<T> values, BiConsumer<Output, T> members);

    void textMap(MapField field, Map<String, String> values);

    <T> void structMap(MapField field, Map<String, T> values, BiConsumer<Output, T> members);
}
