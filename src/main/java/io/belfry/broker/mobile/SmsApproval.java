package io.belfry.broker.mobile;

import org.jspecify.annotations.Nullable;

/** Whether an account may send an SMS. */
public sealed interface SmsApproval {
    /** The SMS may be sent. The components are the account's defaults. */
    record Given(@Nullable String senderId, boolean transactional) implements SmsApproval {}

    record Refused(String reason) implements SmsApproval {}
}
