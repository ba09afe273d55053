package io.belfry.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.common.model.Arn;
import io.belfry.common.model.Form;
import io.belfry.common.model.Protocol;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Reads what {@link RecordWriter} wrote. A record that ends early throws. */
public final class RecordReader {
    private static final Form.Style[] STYLES = Form.Style.values();
    private static final Protocol[] PROTOCOLS = Protocol.values();

    private final ByteBuffer buffer;

    public RecordReader(byte[] record) {
        buffer = ByteBuffer.wrap(record);
    }

    public long number() {
        long value = 0;
        for (int shift = 0; ; shift += 7) {
            byte next = buffer.get();
            value |= (next & 0x7FL) << shift;
            if (next >= 0) {
                return value;
            }
        }
    }

    public boolean hasMore() {
        return buffer.hasRemaining();
    }

    public int integer() {
        return Math.toIntExact(number());
    }

    public boolean flag() {
        return number() != 0;
    }

    public <E extends Enum<E>> E choice(E[] values) {
        return values[integer()];
    }

    public Protocol protocol() {
        return choice(PROTOCOLS);
    }

    public UUID uuid() {
        return new UUID(buffer.getLong(), buffer.getLong());
    }

    public byte[] bytes() {
        int length = integer();
        int start = buffer.position();
        buffer.position(start + length);
        return Arrays.copyOfRange(buffer.array(), start, start + length);
    }

    public String text() {
        return new String(bytes(), UTF_8);
    }

    public @Nullable String optionalText() {
        return flag() ? text() : null;
    }

    public Arn arn() {
        return Arn.parse(text());
    }

    public @Nullable Arn optionalArn() {
        return flag() ? arn() : null;
    }

    public Map<String, String> textMap() {
        Map<String, String> pairs = new LinkedHashMap<>();
        for (int left = integer(); left > 0; left--) {
            pairs.put(text(), text());
        }
        return pairs;
    }

    public Form form() {
        Form form = new Form(choice(STYLES), protocol(), flag() ? uuid() : null, number(), flag());
        return form.equals(Form.DIRECT) ? Form.DIRECT : form;
    }
}
