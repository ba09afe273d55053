package io.belfry.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.common.crypto.Sealer;
import io.belfry.common.model.Arn;
import io.belfry.common.model.Form;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Writes a stored value field by field. {@link RecordReader} reads the fields back in the same order. */
public final class RecordWriter {
    private static final int MAX_NUMBER_BYTES = 10;

    private byte[] buffer;
    private int length;

    public RecordWriter() {
        this(96);
    }

    public RecordWriter(int expectedBytes) {
        buffer = new byte[expectedBytes];
    }

    /** Seven bits a byte, so small numbers are short. */
    public RecordWriter number(long value) {
        reserve(MAX_NUMBER_BYTES);
        long rest = value;
        for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
            buffer[length++] = (byte) (rest | 0x80);
        }
        buffer[length++] = (byte) rest;
        return this;
    }

    public RecordWriter flag(boolean value) {
        return number(value ? 1 : 0);
    }

    @SuppressWarnings("EnumOrdinal") // Stored enums say so, and only grow at their end.
    public RecordWriter choice(Enum<?> value) {
        return number(value.ordinal());
    }

    public RecordWriter uuid(UUID value) {
        reserve(2 * Long.BYTES);
        ByteBuffer.wrap(buffer)
                .putLong(length, value.getMostSignificantBits())
                .putLong(length + Long.BYTES, value.getLeastSignificantBits());
        length += 2 * Long.BYTES;
        return this;
    }

    public RecordWriter bytes(byte[] value) {
        number(value.length);
        reserve(value.length);
        System.arraycopy(value, 0, buffer, length, value.length);
        length += value.length;
        return this;
    }

    public RecordWriter text(String value) {
        return bytes(value.getBytes(UTF_8));
    }

    public RecordWriter optionalText(@Nullable String value) {
        flag(value != null);
        return value == null ? this : text(value);
    }

    public RecordWriter arn(Arn value) {
        return text(value.toString());
    }

    public RecordWriter optionalArn(@Nullable Arn value) {
        return optionalText(value == null ? null : value.toString());
    }

    public RecordWriter textMap(Map<String, String> pairs) {
        number(pairs.size());
        pairs.forEach((key, value) -> text(key).text(value));
        return this;
    }

    public RecordWriter form(Form form) {
        UUID subscriptionId = form.subscriptionId();
        choice(form.style()).choice(form.protocol()).flag(subscriptionId != null);
        if (subscriptionId != null) {
            uuid(subscriptionId);
        }
        return number(form.sequenceNumber()).flag(form.replayed());
    }

    public int length() {
        return length;
    }

    public void copyTo(ByteBuffer target) {
        target.put(buffer, 0, length);
    }

    public byte[] toBytes() {
        return Arrays.copyOf(buffer, length);
    }

    public byte[] sealedBy(Sealer sealer) {
        return sealer.seal(buffer, length);
    }

    private void reserve(int bytes) {
        if (length + bytes > buffer.length) {
            buffer = Arrays.copyOf(buffer, Math.max(length + bytes, 2 * buffer.length));
        }
    }
}
