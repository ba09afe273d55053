package io.belfry.api;

import io.belfry.model.Characters;
import io.belfry.model.TextScan;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** The rules for message attributes that SNS and SQS share. Each service words its own refusals. */
public final class AttributeSyntax {
    public static final int MAX_NAME_LENGTH = 256;
    public static final int MAX_NUMBER_PRECISION = 38;

    /** Far more than any number within the limits needs, and short enough to parse quickly. */
    private static final int MAX_NUMBER_LENGTH = 400;

    private AttributeSyntax() {}

    /** String, Number or Binary; null if the type is none of them, with or without a label. */
    public static @Nullable String baseType(String dataType) {
        int dot = dataType.indexOf('.');
        String base = dot < 0 ? dataType : dataType.substring(0, dot);
        boolean known = base.equals("String") || base.equals("Number") || base.equals("Binary");
        boolean wellFormed = dot != dataType.length() - 1 && dataType.length() <= MAX_NAME_LENGTH;
        return known && wellFormed && Characters.forbidden(dataType) == TextScan.NONE ? base : null;
    }

    /** The first character that a name may not have, or {@link TextScan#NONE}. */
    public static int oddCharacter(String name) {
        for (int i = 0; i < name.length(); i++) {
            char c = name.charAt(i);
            if (!Character.isLetterOrDigit(c) && c != '-' && c != '_' && c != '.') {
                return name.codePointAt(i);
            }
        }
        return TextScan.NONE;
    }

    public static boolean isReserved(String name) {
        return name.regionMatches(true, 0, "AWS.", 0, 4) || name.regionMatches(true, 0, "Amazon.", 0, 7);
    }

    /** Without trailing zeros; null unless the text is a number from 10^-128 to 10^126 in size, or zero. */
    public static @Nullable BigDecimal parseNumber(String text) {
        try {
            if (text.length() > MAX_NUMBER_LENGTH || text.chars().anyMatch(c -> c > 'e')) {
                return null;
            }
            BigDecimal number = new BigDecimal(text).stripTrailingZeros();
            long exponent = (long) number.precision() - number.scale() - 1;
            return exponent >= -128 && exponent <= 126 ? number : null;
        } catch (NumberFormatException | ArithmeticException notOne) {
            return null;
        }
    }
}
