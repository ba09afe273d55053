package io.belfry.common.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.model.ApiException;
import io.belfry.model.ErrorCode;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Decodes {@code application/x-www-form-urlencoded} strictly. The JDK's decoder would replace invalid UTF-8, and so
 * alter a message without telling its sender.
 */
public final class FormFields {
    /** The value of each byte as a digit, or -1. A table pays off because a JSON body has many escapes. */
    private static final int[] HEX_DIGITS = IntStream.range(0, 256)
            .map(c -> HexFormat.isHexDigit(c) ? HexFormat.fromHexDigit(c) : -1)
            .toArray();

    private final byte[] encoded;
    private final byte[] decoded;
    private int position;
    private int nameStart;

    private FormFields(byte[] encoded) {
        this.encoded = encoded;
        this.decoded = new byte[encoded.length];
    }

    /**
     * Passes each name and value of a URL's query.
     *
     * @param rawQuery as it was on the request line, one character for each byte
     */
    public static void forEachInQuery(@Nullable String rawQuery, BiConsumer<String, String> action) {
        if (rawQuery != null) {
            forEach(rawQuery.getBytes(ISO_8859_1), action);
        }
    }

    static void forEach(byte[] encoded, BiConsumer<String, String> action) {
        new FormFields(encoded).readPairs(action);
    }

    private void readPairs(BiConsumer<String, String> action) {
        int pairs = 0;
        while (position < encoded.length) {
            if (skip('&')) {
                continue;
            }
            if (++pairs > WireLimits.MAX_PARAMETERS) {
                throw WireLimits.tooManyParameters();
            }
            nameStart = position;
            String name = readUntil('=');
            if (position - nameStart > WireLimits.MAX_NAME_BYTES) {
                throw malformed("has a name of more than " + WireLimits.MAX_NAME_BYTES + " bytes");
            }
            action.accept(name, skip('=') ? readUntil('&') : "");
        }
    }

    private boolean skip(char expected) {
        boolean found = position < encoded.length && encoded[position] == expected;
        if (found) {
            position++;
        }
        return found;
    }

    /** Decodes up to {@code end}, or to the end of the pair. */
    private String readUntil(char end) {
        int at = position;
        int length = 0;
        for (; at < encoded.length; at++) {
            byte next = encoded[at];
            if (next == end || next == '&') {
                break;
            }
            if (next == '%') {
                next = escapeAt(at);
                at += 2;
            } else if (next == '+') {
                next = ' ';
            }
            decoded[length++] = next;
        }
        position = at;
        return decodedText(length);
    }

    private byte escapeAt(int at) {
        int value = at + 2 < encoded.length
                ? HEX_DIGITS[encoded[at + 1] & 0xff] << 4 | HEX_DIGITS[encoded[at + 2] & 0xff]
                : -1;
        if (value < 0) {
            throw malformed("has a '%' that two hexadecimal digits do not follow");
        }
        return (byte) value;
    }

    private String decodedText(int length) {
        String text = new String(decoded, 0, length, UTF_8);
        // Invalid bytes decode to U+FFFD, but the sender may also have sent that character. Only valid text encodes
        // back to the same bytes.
        if (text.indexOf('\uFFFD') >= 0) {
            byte[] again = text.getBytes(UTF_8);
            if (!Arrays.equals(again, 0, again.length, decoded, 0, length)) {
                throw malformed("is not valid UTF-8");
            }
        }
        return text;
    }

    private ApiException malformed(String reason) {
        int nameEnd = nameStart;
        while (nameEnd < encoded.length && encoded[nameEnd] != '=' && encoded[nameEnd] != '&') {
            nameEnd++;
        }
        String name = WireLimits.echo(new String(encoded, nameStart, nameEnd - nameStart, UTF_8));
        return ErrorCode.MALFORMED_QUERY_STRING.with("The parameter " + name + " " + reason + ".");
    }
}
