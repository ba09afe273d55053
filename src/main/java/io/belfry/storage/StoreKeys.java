package io.belfry.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Comparator;

/** Builds store keys part by part, and reads parts back. */
public final class StoreKeys {
    public static final Comparator<byte[]> ORDER = Arrays::compareUnsigned;

    private static final long MIXER = 0x9E3779B97F4A7C15L;
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private StoreKeys() {}

    /** The hash is well mixed in every bit, although store keys differ only in counters. It is never stored. */
    public static long hash(byte[] bytes, int from, int to) {
        long hash = (long) to - from;
        int at = from;
        for (; at + Long.BYTES <= to; at += Long.BYTES) {
            hash = mix(hash + (long) WORDS.get(bytes, at));
        }
        long rest = 0;
        for (; at < to; at++) {
            rest = rest << Byte.SIZE | (bytes[at] & 0xFF);
        }
        return mix(mix(hash + rest));
    }

    private static long mix(long value) {
        long product = (value ^ (value >>> Integer.SIZE)) * MIXER;
        return product ^ (product >>> 29);
    }

    public static byte[] concat(byte[] prefix, byte[] rest) {
        byte[] key = Arrays.copyOf(prefix, prefix.length + rest.length);
        System.arraycopy(rest, 0, key, prefix.length, rest.length);
        return key;
    }

    public static byte[] append(byte[] prefix, long number) {
        return ByteBuffer.allocate(prefix.length + Long.BYTES)
                .put(prefix)
                .putLong(number)
                .array();
    }

    public static byte[] append(byte[] prefix, long first, long second) {
        return ByteBuffer.allocate(prefix.length + 2 * Long.BYTES)
                .put(prefix)
                .putLong(first)
                .putLong(second)
                .array();
    }

    /** Ends the text with a zero, so that no name is a prefix of another. The text itself must hold none. */
    public static byte[] append(byte[] prefix, String text) {
        return concat(prefix, (text + '\0').getBytes(UTF_8));
    }

    /** The first key after all that start with the prefix. */
    public static byte[] endOf(byte[] prefix) {
        int length = prefix.length;
        while (prefix[length - 1] == (byte) 0xFF) {
            length--;
        }
        byte[] end = Arrays.copyOf(prefix, length);
        end[length - 1]++;
        return end;
    }

    /** The key that directly follows this one. */
    public static byte[] after(byte[] key) {
        return Arrays.copyOf(key, key.length + 1);
    }

    public static long numberAt(byte[] key, int offset) {
        return ByteBuffer.wrap(key).getLong(offset);
    }

    /** The number that follows the kind. */
    public static long generationOf(byte[] key) {
        return numberAt(key, 1);
    }
}
