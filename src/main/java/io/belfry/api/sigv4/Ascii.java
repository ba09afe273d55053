package io.belfry.api.sigv4;

/** Tests for ASCII letters and digits. The JDK's tests also accept those of other scripts. */
final class Ascii {
    private Ascii() {}

    static boolean isLetterOrDigit(int c) {
        return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || isDigit(c);
    }

    /** Whether the text is one digit or more, and nothing else. */
    static boolean isDigits(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (!isDigit(text.charAt(i))) {
                return false;
            }
        }
        return !text.isEmpty();
    }

    private static boolean isDigit(int c) {
        return c >= '0' && c <= '9';
    }
}
