package io.belfry.common.wire;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.netty.handler.codec.http.QueryStringEncoder;
import java.util.Collection;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Writes a request's parameters as the Query protocol's form. */
final class FormOutput implements Output {
    private final QueryStringEncoder form;
    private final String prefix;

    private FormOutput(QueryStringEncoder form, String prefix) {
        this.form = form;
        this.prefix = prefix;
    }

    static byte[] document(Service service, String action, Result parameters) {
        QueryStringEncoder form = new QueryStringEncoder("");
        form.addParam("Action", action);
        form.addParam("Version", service.version());
        parameters.writeTo(new FormOutput(form, ""));
        return form.toString().substring("?".length()).getBytes(US_ASCII);
    }

    @Override
    public void text(String name, @Nullable String value) {
        if (value != null) {
            form.addParam(prefix + name, value);
        }
    }

    @Override
    public void struct(String name, Result members) {
        members.writeTo(inside(name));
    }

    @Override
    public void texts(ListField field, Collection<String> values) {
        numbered(field.name(), field.flatName(), "member", values, this::text);
    }

    @Override
    public <T> void structs(ListField field, Collection<T> values, BiConsumer<Output, T> members) {
        numbered(
                field.name(), field.flatName(), "member", values, (name, value) -> members.accept(inside(name), value));
    }

    @Override
    public void textMap(MapField field, Map<String, String> values) {
        numbered(field.name(), field.flatName(), "entry", values.entrySet(), (name, pair) -> {
            inside(name).text(field.keyName(), pair.getKey());
            inside(name).text(field.valueName(), pair.getValue());
        });
    }

    @Override
    public <T> void structMap(MapField field, Map<String, T> values, BiConsumer<Output, T> members) {
        numbered(field.name(), field.flatName(), "entry", values.entrySet(), (name, pair) -> {
            inside(name).text(field.keyName(), pair.getKey());
            members.accept(inside(name).inside(field.valueName()), pair.getValue());
        });
    }

    private FormOutput inside(String name) {
        return new FormOutput(form, prefix + name + '.');
    }

    private static <T> void numbered(
            String name,
            @Nullable String flatName,
            String nestedName,
            Collection<T> items,
            BiConsumer<String, T> write) {
        String stem = flatName == null ? name + '.' + nestedName + '.' : flatName + '.';
        int number = 1;
        for (T item : items) {
            write.accept(stem + number++, item);
        }
    }
}
