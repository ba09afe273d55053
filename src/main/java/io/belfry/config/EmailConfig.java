package io.belfry.config;

import io.belfry.common.net.TrustedCertificates;
import io.belfry.policy.access.AllowedAccounts;
import org.jspecify.annotations.Nullable;

/**
 * The relay that mail leaves through.
 *
 * @param startTls whether a plain connection must be upgraded
 * @param fromName for topics without a display name
 */
public record EmailConfig(
        ProviderServer relay,
        boolean startTls,
        TrustedCertificates trust,
        @Nullable String username,
        @Nullable Secret password,
        String from,
        @Nullable String fromName,
        int connections,
        AllowedAccounts accounts) {

    public String domain() {
        return from.substring(from.lastIndexOf('@') + 1);
    }
}
