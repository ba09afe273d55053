package io.belfry.broker.mobile;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.broker.state.ShardContext;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import io.belfry.storage.StoreKeys;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads and writes encrypted records whose store keys are a prefix followed by a name. */
final class SealedRecords {
    private final ShardContext context;

    SealedRecords(ShardContext context) {
        this.context = context;
    }

    <T> @Nullable T get(byte[] prefix, String name, Function<RecordReader, T> decoder) {
        byte[] sealed = context.transaction().get(key(prefix, name));
        return sealed == null ? null : decoder.apply(open(sealed));
    }

    void put(byte[] prefix, String name, RecordWriter value) {
        context.transaction().put(key(prefix, name), value.sealedBy(context.sealer()));
    }

    void delete(byte[] prefix, String name) {
        context.transaction().delete(key(prefix, name));
    }

    void forEachName(byte[] prefix, Consumer<String> visitor) {
        context.transaction()
                .forEach(
                        prefix,
                        row -> visitor.accept(
                                new String(row.key(), prefix.length, row.key().length - prefix.length, UTF_8)));
    }

    /** In order of name, from the given one on. */
    <T> List<T> list(byte[] prefix, String from, int limit, Function<RecordReader, T> decoder) {
        return context.transaction().scan(key(prefix, from), StoreKeys.endOf(prefix), limit).stream()
                .map(row -> decoder.apply(open(row.value())))
                .toList();
    }

    private RecordReader open(byte[] sealed) {
        return new RecordReader(context.sealer().open(sealed));
    }

    private static byte[] key(byte[] prefix, String name) {
        return StoreKeys.concat(prefix, name.getBytes(UTF_8));
    }
}
