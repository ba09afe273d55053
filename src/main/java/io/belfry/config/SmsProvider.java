package io.belfry.config;

import io.belfry.common.net.TrustedCertificates;
import java.net.URI;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The SMS provider that the config file names. */
public sealed interface SmsProvider {
    /**
     * @param window how many submissions may await their answers
     * @param optOutErrors the centre's own statuses for a number that has opted out
     */
    record Smpp(
            ProviderServer centre,
            TrustedCertificates trust,
            String systemId,
            Secret password,
            String systemType,
            int window,
            Set<Integer> optOutErrors)
            implements SmsProvider {}

    /** @param messagingService chooses the sender if neither the message nor the settings do */
    record Twilio(
            URI endpoint,
            TrustedCertificates trust,
            String accountSid,
            Secret authToken,
            @Nullable String messagingService)
            implements SmsProvider {}
}
