package io.belfry.delivery.push;

import static java.util.Objects.requireNonNullElse;

import io.belfry.delivery.provider.ReservedAttributes;
import io.belfry.model.Content;
import java.time.Duration;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How long after its publish a push is still worth showing.
 *
 * @param fromAttribute whether an attribute set it, which overrides what the payload says
 */
public record Lifetime(long publishedMillis, long seconds, boolean fromAttribute) {
    /** The default, which is also the longest that FCM accepts. */
    static final long USUAL_SECONDS = Duration.ofDays(28).toSeconds();

    /** A time to live of zero means "now or never". This allows for the time that the push spends in the server. */
    private static final long NOW_SECONDS = 5;

    private static final Pattern SECONDS = Pattern.compile("[0-9]{1,10}");

    /** @param platforms the platform names whose TTL attribute may apply; the first attribute that is present wins */
    static Lifetime of(Content message, @Nullable Long inPayload, String... platforms) {
        long published = message.requirePublication().timestampMillis();
        for (String platform : platforms) {
            String given = ReservedAttributes.read(
                    message, PayloadRules.ATTRIBUTES + platform + ".TTL", SECONDS, "a whole number of seconds");
            if (given != null) {
                return new Lifetime(published, Long.parseLong(given), true);
            }
        }
        return new Lifetime(published, requireNonNullElse(inPayload, USUAL_SECONDS), false);
    }

    boolean isOver(long nowMillis) {
        return nowMillis - publishedMillis > 1000 * (seconds == 0 ? NOW_SECONDS : seconds);
    }

    long secondsLeft(long nowMillis) {
        return Math.max(0, seconds - Math.max(0, nowMillis - publishedMillis) / 1000);
    }

    /** As APNs wants it: seconds since the epoch, or 0 for now or never. */
    String expiration() {
        return Long.toString(seconds == 0 ? 0 : publishedMillis / 1000 + seconds);
    }
}
