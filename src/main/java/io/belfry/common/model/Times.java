package io.belfry.common.model;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import org.jspecify.annotations.Nullable;

/** Times as users write them. */
public final class Times {
    private Times() {}

    /** Milliseconds since the epoch, never negative; null unless the text is ISO 8601. Without an offset it is UTC. */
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
