package io.belfry.cluster;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.module.SimpleModule;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import java.io.IOException;
import java.util.function.Function;

/**
 * A type that travels between nodes as it is stored, and so grows by the rules of the stored format.
 *
 * @param name what the protocol's description calls it
 */
record StoredForm<T>(String name, Class<T> type, Function<T, byte[]> encode, Function<byte[], T> decode) {
    static <T> StoredForm<T> of(
            String name, Class<T> type, Function<T, RecordWriter> write, Function<RecordReader, T> read) {
        return new StoredForm<>(
                name, type, value -> write.apply(value).toBytes(), bytes -> read.apply(new RecordReader(bytes)));
    }

    void addTo(SimpleModule module) {
        module.addSerializer(type, new JsonSerializer<T>() {
            @Override
            public void serialize(T value, JsonGenerator out, SerializerProvider provider) throws IOException {
                out.writeBinary(encode.apply(value));
            }
        });
        module.addDeserializer(type, new JsonDeserializer<T>() {
            @Override
            public T deserialize(JsonParser in, DeserializationContext context) throws IOException {
                return decode.apply(in.getBinaryValue());
            }
        });
    }
}
