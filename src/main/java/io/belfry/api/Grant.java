package io.belfry.api;

import io.belfry.model.Arn;
import io.belfry.policy.access.Policy;
import java.util.List;

/** The parameters of AddPermission, in SNS or SQS. */
public record Grant(String label, List<String> accounts, List<String> actions) {
    private static final int ACCOUNT_DIGITS = 12;

    public static boolean isAccount(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) < '0' || text.charAt(i) > '9') {
                return false;
            }
        }
        return text.length() == ACCOUNT_DIGITS;
    }

    /** @param servicePrefix such as {@code SQS:} */
    public Policy addTo(Policy policy, String servicePrefix, Arn resource) {
        return policy.withGrant(
                label,
                accounts,
                actions.stream().map(action -> servicePrefix + action).toList(),
                resource);
    }
}
