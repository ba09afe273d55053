package io.belfry.policy.access;

import io.belfry.model.Caller;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Who may use a service that the server reaches with its operator's credentials: the default account, and those that
 * the config file lists.
 *
 * @param service as a refusal names it, such as "SMS provider"
 * @param configKey where accounts are listed
 */
public record AllowedAccounts(String service, String configKey, Set<String> listed) {
    /** Why the account is refused, or null. */
    public @Nullable String refusal(String account) {
        return account.equals(Caller.DEFAULT_ACCOUNT) || listed.contains(account)
                ? null
                : "the account " + account + " may not use this server's " + service
                        + ", unless the config file lists it under " + configKey;
    }
}
