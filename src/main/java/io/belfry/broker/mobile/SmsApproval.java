package io.belfry.broker.mobile;

import org.jspecify.annotations.Nullable;

/** An account's answer to whether a text may leave. */
public sealed interface SmsApproval {
    /** With the account's defaults. */
    record Given(@Nullable String senderId, boolean transactional) implements SmsApproval {}

    record Refused(String reason) implements SmsApproval {}
}
