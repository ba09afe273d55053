package io.belfry.config;

import java.util.NavigableSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What the config file says of every text.
 *
 * @param from a number or a sender id, as is {@code transactionalFrom}
 * @param numbers those that a message may ask to come from
 * @param priceMicros of one part, in millionths of a dollar; 0 if unknown
 * @param hasProvider whether texts really leave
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

    /** Where nothing leaves, nothing is spent, and any limit holds. */
    public boolean canLimitSpending() {
        return priceMicros > 0 || !hasProvider;
    }
}
