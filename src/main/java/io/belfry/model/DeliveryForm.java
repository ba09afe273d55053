package io.belfry.model;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * How one copy of a shared body is rendered when it is received or delivered. It is fixed at publish, so a later change
 * to the subscription does not alter copies that are waiting.
 *
 * @param subscriptionId null for a message that no subscription carried
 * @param sequenceNumber the number that a FIFO topic gave the message, or 0
 */
public record DeliveryForm(
        Style style, Protocol protocol, @Nullable UUID subscriptionId, long sequenceNumber, boolean replayed) {
    /** A message sent straight to a queue. */
    public static final DeliveryForm DIRECT = new DeliveryForm(Style.RAW, Protocol.SQS, null, 0, false);

    public enum Style implements StoredEnum {
        RAW(0),
        ENVELOPE(1),
        SUBSCRIPTION_CONFIRMATION(2),
        UNSUBSCRIBE_CONFIRMATION(3);

        private final int code;

        Style(int code) {
            this.code = code;
        }

        @Override
        public int code() {
            return code;
        }
    }

    public boolean isRaw() {
        return style == Style.RAW;
    }

    public boolean isConfirmation() {
        return style == Style.SUBSCRIPTION_CONFIRMATION || style == Style.UNSUBSCRIBE_CONFIRMATION;
    }
}
