package io.belfry.policy.access;

import io.belfry.model.InvalidDocumentException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.Locale;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** What the ordering operators compare: numbers, and dates as seconds since 1970. */
enum Scale {
    NUMBER,
    DATE;

    /** Reading a longer number would take quadratic time. */
    private static final int MAX_LENGTH = 100;

    private static final DateTimeFormatter ISO_8601 = new DateTimeFormatterBuilder()
            .appendPattern("uuuu-MM[-dd]['T'")
            .append(DateTimeFormatter.ISO_LOCAL_TIME)
            .appendPattern("][XXX][XX]")
            .parseDefaulting(ChronoField.DAY_OF_MONTH, 1)
            .parseDefaulting(ChronoField.HOUR_OF_DAY, 0)
            .parseDefaulting(ChronoField.OFFSET_SECONDS, 0)
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);

    /** The predicate is given the sign of the request's value minus the policy's value. */
    ValueTest compile(String text, IntPredicate accepts) {
        BigDecimal bound = read(text);
        if (bound == null) {
            throw new InvalidDocumentException("Not a " + name().toLowerCase(Locale.ROOT) + ": " + text);
        }
        return (actual, request) -> {
            BigDecimal value = read(actual);
            return value != null && accepts.test(value.compareTo(bound));
        };
    }

    private @Nullable BigDecimal read(String text) {
        if (text.length() > MAX_LENGTH) {
            return null;
        }
        try {
            if (this == DATE && text.indexOf('-') > 0) {
                Instant time = OffsetDateTime.parse(text, ISO_8601).toInstant();
                return BigDecimal.valueOf(time.getEpochSecond()).add(BigDecimal.valueOf(time.getNano(), 9));
            }
            return new BigDecimal(text);
        } catch (NumberFormatException | DateTimeParseException e) {
            return null;
        }
    }
}
