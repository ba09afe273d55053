package io.belfry.api.sigv4;

import io.belfry.model.ApiException;
import io.belfry.model.ErrorCode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import org.jspecify.annotations.Nullable;

/**
 * When a request was signed, and for how long the signature holds.
 *
 * @param stamp as it is signed: {@code 20240131T235959Z}
 */
record SigningTime(String stamp, long epochSecond, int lifeSeconds) {
    private static final int MAX_SKEW_SECONDS = 15 * 60;
    private static final int MAX_EXPIRES_SECONDS = 7 * 24 * 60 * 60;
    private static final int STAMP_LENGTH = 16;
    private static final int DATE_LENGTH = 8;
    private static final DateTimeFormatter STAMP =
            DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss'Z'").withZone(ZoneOffset.UTC);

    /**
     * @param date a stamp, or a date as HTTP writes it
     * @param expires a presigned URL's life in seconds
     */
    static SigningTime parse(String date, @Nullable String expires) {
        int life = expires == null ? MAX_SKEW_SECONDS : parseExpires(expires);
        try {
            if (date.length() == STAMP_LENGTH && date.charAt(DATE_LENGTH) == 'T' && date.endsWith("Z")) {
                return new SigningTime(date, parseStamp(date), life);
            }
            long second = OffsetDateTime.parse(date, DateTimeFormatter.RFC_1123_DATE_TIME)
                    .toEpochSecond();
            return new SigningTime(format(second), second, life);
        } catch (DateTimeException | NumberFormatException e) {
            throw ErrorCode.INCOMPLETE_SIGNATURE.with(
                    "Date must be in ISO-8601 'basic format', such as 20240131T235959Z, or be an HTTP date.");
        }
    }

    /** Parses by position, because a formatter would take as long as the rest of the verification. */
    private static long parseStamp(String stamp) {
        int date = Integer.parseUnsignedInt(stamp, 0, DATE_LENGTH, 10);
        int time = Integer.parseUnsignedInt(stamp, DATE_LENGTH + 1, STAMP_LENGTH - 1, 10);
        return LocalDateTime.of(
                        date / 10_000, date / 100 % 100, date % 100, time / 10_000, time / 100 % 100, time % 100)
                .toEpochSecond(ZoneOffset.UTC);
    }

    private static int parseExpires(String expires) {
        // Nine digits always fit in an int.
        int seconds = expires.length() <= 9 && Ascii.isDigits(expires) ? Integer.parseInt(expires) : 0;
        if (seconds < 1 || seconds > MAX_EXPIRES_SECONDS) {
            throw ErrorCode.INCOMPLETE_SIGNATURE.with(
                    "X-Amz-Expires must be a number of seconds from 1 to " + MAX_EXPIRES_SECONDS + ".");
        }
        return seconds;
    }

    void checkScopeDate(String scopeDate) {
        if (scopeDate.length() != DATE_LENGTH || !stamp.startsWith(scopeDate)) {
            throw ErrorCode.SIGNATURE_DOES_NOT_MATCH.with(
                    "Date in Credential scope does not match the date of the request, " + stamp + ".");
        }
    }

    void checkCurrent(long nowMillis) {
        long now = nowMillis / 1000;
        if (epochSecond < now - lifeSeconds) {
            throw expired("is now earlier than", now, -lifeSeconds);
        }
        if (epochSecond > now + MAX_SKEW_SECONDS) {
            throw expired("is still later than", now, MAX_SKEW_SECONDS);
        }
    }

    /** Uses AWS's wording, because some SDKs read the server's time from the brackets to correct their clocks. */
    private ApiException expired(String relation, long now, int offsetSeconds) {
        int size = Math.abs(offsetSeconds);
        String offset = (offsetSeconds < 0 ? " - " : " + ") + (size % 60 == 0 ? size / 60 + " min." : size + " sec.");
        return ErrorCode.SIGNATURE_DOES_NOT_MATCH.with("Signature expired: " + stamp + " " + relation + " "
                + format(now + offsetSeconds) + " (" + format(now) + offset + ")");
    }

    static String format(long epochSecond) {
        return STAMP.format(Instant.ofEpochSecond(epochSecond));
    }
}
