package io.belfry.model;

import java.util.Locale;

/** Formats counts for use in sentences. */
public final class Words {
    private Words() {}

    /** Such as "1 message" and "1,200 messages". */
    public static String count(long number, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
    }
}
