package io.belfry.broker.mobile;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;

/**
 * What an account's SMS messages have cost in one calendar month (UTC). Amounts are in millionths of a dollar.
 *
 * @param month counted from the year 0
 */
public record Spending(int month, long micros) {
    /** The pattern of an amount in dollars, as settings and attributes give it. */
    public static final String DOLLARS = "[0-9]{1,12}(\\.[0-9]{1,12})?";

    static final Spending NONE = new Spending(0, 0);

    /** @param dollars matching {@link #DOLLARS} */
    public static long microsOf(String dollars) {
        return new BigDecimal(dollars).movePointRight(6).longValue();
    }

    /** A new month starts from nothing. */
    Spending plus(long amount, long nowMillis) {
        LocalDate day = LocalDate.ofInstant(Instant.ofEpochMilli(nowMillis), ZoneOffset.UTC);
        int current = day.getYear() * 12 + day.getMonthValue();
        return new Spending(current, Math.max(0, (current == month ? micros : 0) + amount));
    }
}
