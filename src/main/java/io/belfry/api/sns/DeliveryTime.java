package io.belfry.api.sns;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.broker.topic.Topic;
import io.belfry.model.Accepted;
import io.belfry.model.ApiException;
import io.belfry.model.AttributeChanges;
import io.belfry.model.ErrorCode;
import io.belfry.model.MessageAttribute;
import io.belfry.model.Times;
import io.belfry.storage.Body;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The later time at which a publisher asks for delivery, by a message attribute that subscribers do not see.
 *
 * @param millis a delay, or else a time of day
 */
record DeliveryTime(boolean isDelay, long millis) {
    private static final String AT = "Belfry.DeliverAt";
    private static final String AFTER = "Belfry.DelaySeconds";
    private static final int MAX_SECONDS = (int) Duration.ofDays(365).toSeconds();

    static boolean isMeantBy(MessageAttribute attribute) {
        return attribute.name().equals(AT) || attribute.name().equals(AFTER);
    }

    /** Null if the attributes ask for none. */
    static @Nullable DeliveryTime of(List<MessageAttribute> attributes, long nowMillis) {
        DeliveryTime due = null;
        for (MessageAttribute attribute : attributes) {
            if (isMeantBy(attribute)) {
                if (due != null) {
                    throw invalid("Give either " + AT + " or " + AFTER + ", not both.");
                }
                String text = new String(attribute.bytes(), UTF_8);
                due = attribute.name().equals(AT)
                        ? new DeliveryTime(false, Math.max(0, time(text, nowMillis)))
                        : new DeliveryTime(true, 1000L * seconds(text));
            }
        }
        return due;
    }

    Accepted publish(Body body, Topic topic) {
        return isDelay ? topic.publishAfter(body, millis) : topic.publishAt(body, millis);
    }

    static ApiException unsupported() {
        return invalid(AT + " and " + AFTER + " work only on standard topics.");
    }

    private static int seconds(String text) {
        Integer seconds = AttributeChanges.parseNumber(text, 0, MAX_SECONDS);
        if (seconds == null) {
            throw invalid(AFTER + " must be a whole number from 0 to " + MAX_SECONDS + ".");
        }
        return seconds;
    }

    private static long time(String text, long nowMillis) {
        Long time = Times.tryParse(text);
        if (time == null || time > nowMillis + 1000L * MAX_SECONDS) {
            throw invalid(AT + " must be a time such as 2027-01-31T12:00:00Z, at most 365 days from now.");
        }
        return time;
    }

    private static ApiException invalid(String message) {
        return ErrorCode.PARAMETER_VALUE_INVALID.with(message);
    }
}
