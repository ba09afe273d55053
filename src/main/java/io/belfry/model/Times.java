package io.belfry.model;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import org.jspecify.annotations.Nullable;

/** Parses the times that users give. */
public final class Times {
    private Times() {}

    /**
     * Parses ISO 8601 into milliseconds since the epoch, or returns null. A time without an offset is UTC, and one
     * before 1970 gives 0.
     */
    public static @Nullable Long tryParse(String text) {
        try {
            return Math.max(
                    0,
                    DateTimeFormatter.ISO_DATE_TIME
                            .withZone(ZoneOffset.UTC)
                            .parse(text, Instant::from)
                            .toEpochMilli());
        } catch (DateTimeParseException | ArithmeticException notOne) {
            return null;
        }
    }
}
