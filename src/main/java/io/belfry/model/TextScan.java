package io.belfry.model;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * The result of checking a message's UTF-8 text, in one pass, for characters that are forbidden or need escapes.
 *
 * @param forbiddenCharacter the first character that XML, and so SQS, cannot carry, or {@link #NONE}
 * @param jsonEscapeBytes how much the text grows inside a JSON string
 */
public record TextScan(int forbiddenCharacter, int jsonEscapeBytes) {
    public static final int NONE = -1;

    /** The first byte of the forbidden characters U+FFFE and U+FFFF, which are EF BF BE and EF BF BF in UTF-8. */
    private static final int NONCHARACTER_LEAD = 0xEF;

    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long EACH_BYTE = 0x0101010101010101L;
    private static final long LOW_BITS = 0x7F * EACH_BYTE;

    /** Takes eight bytes at a time, and looks at single bytes only where one of them is a control character or EF. */
    public static TextScan of(byte[] text) {
        int forbidden = NONE;
        int escapes = 0;
        for (int start = 0; start < text.length; start += Long.BYTES) {
            if (start + Long.BYTES <= text.length) {
                long word = (long) WORDS.get(text, start);
                if ((bytesEqual(word & (0xE0 * EACH_BYTE), 0) | bytesEqual(word, NONCHARACTER_LEAD)) == 0) {
                    escapes += Long.bitCount(bytesEqual(word, '"') | bytesEqual(word, '\\'));
                    continue;
                }
            }
            for (int i = start; i < Math.min(start + Long.BYTES, text.length); i++) {
                int b = text[i] & 0xFF;
                int found = NONE;
                if (b == '"' || b == '\\' || b == '\t' || b == '\n' || b == '\r') {
                    escapes++;
                } else if (b < ' ') {
                    escapes += 5;
                    found = b;
                } else if (b == NONCHARACTER_LEAD && text[i + 1] == (byte) 0xBF && (text[i + 2] & 0xFE) == 0xBE) {
                    found = 0xFFFE + (text[i + 2] & 1);
                }
                forbidden = forbidden == NONE ? found : forbidden;
            }
        }
        return new TextScan(forbidden, escapes);
    }

    public boolean fitsQueues() {
        return forbiddenCharacter == NONE;
    }

    /** Returns a mask with the top bit set in each byte of the word that equals the value. */
    private static long bytesEqual(long word, int value) {
        long difference = word ^ (value * EACH_BYTE);
        return ~(((difference & LOW_BITS) + LOW_BITS) | difference | LOW_BITS);
    }
}
