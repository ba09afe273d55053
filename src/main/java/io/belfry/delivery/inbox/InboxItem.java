package io.belfry.delivery.inbox;

import io.belfry.broker.mobile.Platform;
import org.jspecify.annotations.Nullable;

/**
 * A message in the development inbox, as it would have been sent. Exactly one of {@code mail}, {@code sms} and
 * {@code push} is present.
 *
 * @param number rises with each item
 * @param topicArn null for a direct publish
 * @param to a mail address, a phone number or a platform endpoint's ARN
 * @param text the mail's body, the SMS, or the push's payload
 */
public record InboxItem(
        long number,
        Channel channel,
        String receivedAt,
        String messageId,
        @Nullable String topicArn,
        String to,
        String text,
        @Nullable Mail mail,
        @Nullable Sms sms,
        @Nullable Push push) {

    public enum Channel {
        EMAIL,
        SMS,
        PUSH
    }

    /** The fields that are specific to one channel. */
    public sealed interface Details permits Mail, Sms, Push {}

    /** A plain GET of either URL subscribes or unsubscribes at once. */
    public record Mail(
            @Nullable String senderName,
            String subject,
            @Nullable String subscribeUrl,
            @Nullable String unsubscribeUrl) implements Details {}

    public record Sms(@Nullable String from, boolean transactional, int parts) implements Details {}

    public record Push(Platform platform, String token) implements Details {}
}
