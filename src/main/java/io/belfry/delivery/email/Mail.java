package io.belfry.delivery.email;

import org.jspecify.annotations.Nullable;

/**
 * One mail, as text.
 *
 * @param id the same for every attempt, so that a mailbox can drop a repeat
 * @param unsubscribePage for the header that mail programs make a button of
 */
record Mail(
        String id,
        long dateMillis,
        @Nullable String senderName,
        String to,
        String subject,
        String body,
        @Nullable String unsubscribePage) {}
