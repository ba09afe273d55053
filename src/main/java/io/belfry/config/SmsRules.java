package io.belfry.config;

import java.util.NavigableSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The config file's settings for all SMS.
 *
 * @param from a number or a sender id, as is {@code transactionalFrom}
 * @param numbers the origination numbers that a message may choose
 * @param priceMicros the price of one part, in millionths of a dollar; 0 if unknown
 * @param hasProvider whether an SMS provider is configured
 */
public record SmsRules(
        @Nullable String from,
        @Nullable String transactionalFrom,
        NavigableSet<String> numbers,
        boolean sandbox,
        long priceMicros,
        boolean hasProvider) {
    /** A short code, or a number in E.164. */
    public static final Pattern NUMBER = Pattern.compile("\\+?[0-9]{3,15}");

    /** A limit can be enforced if the price is known, or if there is no provider and so nothing is spent. */
    public boolean canLimitSpending() {
        return priceMicros > 0 || !hasProvider;
    }
}
