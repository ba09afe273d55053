package io.belfry.delivery.email;

import org.jspecify.annotations.Nullable;

/**
 * A plain-text mail.
 *
 * @param id the same for every attempt, so that a mailbox can drop a duplicate
 * @param unsubscribePage the URL for the {@code List-Unsubscribe} header
 */
record Mail(
        String id,
        long dateMillis,
        @Nullable String senderName,
        String to,
        String subject,
        String body,
        @Nullable String unsubscribePage) {}
