package io.belfry.api.sns;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.common.model.ApiException;
import io.belfry.common.model.AttributeChanges;
import io.belfry.common.model.ErrorCode;
import io.belfry.common.model.MessageAttribute;
import io.belfry.common.model.Times;
import java.time.Duration;
import java.util.List;

/** The message attributes by which a publisher asks for delivery at a later time. Subscribers do not see them. */
final class DeliveryTime {
    private static final String AT = "Belfry.DeliverAt";
    private static final String AFTER = "Belfry.DelaySeconds";
    private static final int MAX_SECONDS = (int) Duration.ofDays(365).toSeconds();

    private DeliveryTime() {}

    static boolean isMeantBy(MessageAttribute attribute) {
        return attribute.name().equals(AT) || attribute.name().equals(AFTER);
    }

    /** The wall time that the attributes ask for, or 0 if they ask for none. */
    static long of(List<MessageAttribute> attributes, long nowMillis) {
        long due = 0;
        for (MessageAttribute attribute : attributes) {
            if (isMeantBy(attribute)) {
                if (due != 0) {
                    throw invalid("Give either " + AT + " or " + AFTER + ", not both.");
                }
                String text = new String(attribute.bytes(), UTF_8);
                due = Math.max(
                        nowMillis,
                        attribute.name().equals(AT) ? time(text, nowMillis) : nowMillis + 1000L * seconds(text));
            }
        }
        return due;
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
