package io.belfry.config;

import static java.util.Objects.requireNonNullElse;

import io.belfry.model.Caller;
import io.belfry.model.InvalidDocumentException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A request rate that each account gets in each region.
 *
 * @param action as policies name it; it may end with {@code *}
 * @param account null for every account, and likewise {@code region}
 */
public record Quota(
        String action, @Nullable String account, @Nullable String region, int perSecond, int burst) {
    private static final int MAX_RATE = 1_000_000;
    private static final Pattern ACTION = Pattern.compile("\\*|[A-Za-z]+:([A-Za-z]+|[A-Za-z]*\\*)");

    static Quota read(Section keys) {
        int perSecond = keys.get("per-second").text(text -> Formats.integer(text, 1, MAX_RATE));
        return new Quota(
                requireNonNullElse(keys.get("action").optional(Quota::checkedAction), "*"),
                keys.get("account").optional(Accounts::account),
                keys.get("region").optional(Formats::token),
                perSecond,
                keys.get("burst").integer(1, MAX_RATE, perSecond));
    }

    public boolean covers(String called) {
        return action.endsWith("*")
                ? called.regionMatches(true, 0, action, 0, action.length() - 1)
                : called.equalsIgnoreCase(action);
    }

    public boolean covers(String called, Caller caller) {
        return covers(called)
                && (account == null || account.equals(caller.account()))
                && (region == null || region.equals(caller.region()));
    }

    private static String checkedAction(String text) {
        if (!ACTION.matcher(text).matches()) {
            throw new InvalidDocumentException(
                    "expected an action such as sns:Publish, or a start of one such as sqs:*");
        }
        return text;
    }
}
