package io.belfry.policy.filter;

import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Reads address literals. Java 17 has no way to do so that rules out asking DNS. */
final class IpAddress {
    private static final int LONGEST_LITERAL = 45;
    private static final int V4_BITS = 32;
    private static final int V6_BITS = 128;

    private IpAddress() {}

    /** The address as 32 or 128 binary digits; null if the text is not one. */
    static @Nullable String bits(String text) {
        if (text.length() > LONGEST_LITERAL) {
            return null;
        }
        if (text.indexOf(':') < 0) {
            return v4(text);
        }
        int gap = text.indexOf("::");
        if (gap < 0) {
            String all = groups(text, true);
            return all != null && all.length() == V6_BITS ? all : null;
        }
        String before = groups(text.substring(0, gap), false);
        String after = groups(text.substring(gap + 2), true);
        if (before == null || after == null || before.length() + after.length() >= V6_BITS) {
            return null;
        }
        return before + "0".repeat(V6_BITS - before.length() - after.length()) + after;
    }

    private static @Nullable String v4(String text) {
        StringBuilder bits = new StringBuilder(V4_BITS);
        for (String octet : text.split("\\.", -1)) {
            if (!append(bits, octet, 10, 3, 8)) {
                return null;
            }
        }
        return bits.length() == V4_BITS ? bits.toString() : null;
    }

    private static @Nullable String groups(String text, boolean mayEndInV4) {
        if (text.isEmpty()) {
            return "";
        }
        StringBuilder bits = new StringBuilder(V6_BITS);
        String[] groups = text.split(":", -1);
        for (int i = 0; i < groups.length; i++) {
            if (!append(bits, groups[i], 16, 4, 16)) {
                String ending = mayEndInV4 && i == groups.length - 1 ? v4(groups[i]) : null;
                return ending == null ? null : bits + ending;
            }
        }
        return bits.toString();
    }

    private static boolean append(StringBuilder bits, String digits, int radix, int maxDigits, int width) {
        if (digits.isEmpty() || digits.length() > maxDigits) {
            return false;
        }
        int number = 0;
        for (int i = 0; i < digits.length(); i++) {
            char c = digits.charAt(i);
            if (!HexFormat.isHexDigit(c) || HexFormat.fromHexDigit(c) >= radix) {
                return false;
            }
            number = number * radix + HexFormat.fromHexDigit(c);
        }
        if (number >> width != 0) {
            return false;
        }
        for (int bit = width - 1; bit >= 0; bit--) {
            bits.append(number >> bit & 1);
        }
        return true;
    }
}
