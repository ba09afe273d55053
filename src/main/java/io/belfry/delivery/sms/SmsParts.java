package io.belfry.delivery.sms;

import static java.nio.charset.StandardCharsets.UTF_16BE;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A text as the network carries it: in GSM's 7-bit alphabet, a byte for each septet, or else in UTF-16.
 *
 * @param parts each fits one SMS, with room for the header that joins them if there are several
 */
public record SmsParts(boolean unicode, List<byte[]> parts) {
    private static final int ESCAPE = 0x1b;

    /** The GSM alphabet in the order of its codes. The second '@' only fills the position of the escape code. */
    private static final String ALPHABET = "@£$¥èéùìòÇ\nØø\rÅåΔ_ΦΓΛΩΠΨΣΘΞ@ÆæßÉ !\"#¤%&'()*+,-./0123456789:;<=>?"
            + "¡ABCDEFGHIJKLMNOPQRSTUVWXYZÄÖÑÜ§¿abcdefghijklmnopqrstuvwxyzäöñüà";

    private static final String EXTENSION = "\f^{}\\[~]|€";
    private static final byte[] EXTENSION_CODES = {0x0a, 0x14, 0x28, 0x29, 0x2f, 0x3c, 0x3d, 0x3e, 0x40, 0x65};

    public static SmsParts of(String text) {
        ByteArrayOutputStream septets = new ByteArrayOutputStream(text.length());
        for (int i = 0; i < text.length(); i++) {
            int code = ALPHABET.indexOf(text.charAt(i));
            if (code < 0) {
                int extended = EXTENSION.indexOf(text.charAt(i));
                if (extended < 0) {
                    return new SmsParts(true, split(text.getBytes(UTF_16BE), 140, 134, 2));
                }
                septets.write(ESCAPE);
                code = EXTENSION_CODES[extended];
            }
            septets.write(code);
        }
        return new SmsParts(false, split(septets.toByteArray(), 160, 153, 1));
    }

    /** A part never ends inside an escape sequence or a surrogate pair, since phones would show both halves wrongly. */
    private static List<byte[]> split(byte[] all, int alone, int joined, int unit) {
        if (all.length <= alone) {
            return List.of(all);
        }
        List<byte[]> parts = new ArrayList<>();
        for (int from = 0; from < all.length; ) {
            int to = Math.min(all.length, from + joined);
            boolean opensPair = unit == 1 ? all[to - 1] == ESCAPE : (all[to - 2] & 0xfc) == 0xd8;
            to -= opensPair && to < all.length ? unit : 0;
            parts.add(Arrays.copyOfRange(all, from, to));
            from = to;
        }
        return parts;
    }
}
