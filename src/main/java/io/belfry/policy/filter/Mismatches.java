package io.belfry.policy.filter;

import java.util.List;
import java.util.StringJoiner;

/** Describes why a condition failed. Traces keep the description, so quotes from a message are cut short. */
final class Mismatches {
    private static final int MAX_QUOTED_CHARACTERS = 200;

    private Mismatches() {}

    static Verdict.Mismatch ofUnreadable(FilterCondition condition, FilterScope scope) {
        boolean body = scope == FilterScope.MESSAGE_BODY;
        return mismatch(condition, "", body ? Verdict.Cause.INVALID_BODY : Verdict.Cause.NO_ATTRIBUTES);
    }

    static Verdict.Mismatch of(FilterCondition condition, MessageField field) {
        String invalid = field.invalidText();
        if (invalid != null) {
            return mismatch(condition, shorten(new JsonScalar.Text(invalid).json()), Verdict.Cause.INVALID_ATTRIBUTE);
        }
        if (field.leaves().isEmpty()) {
            return mismatch(condition, "", Verdict.Cause.MISSING_KEY);
        }
        String note = condition.isMetBy(field) ? " (but not in the array element that meets the other keys)" : "";
        return mismatch(condition, quote(field.leaves()) + note, Verdict.Cause.DIFFERENT_VALUE);
    }

    private static Verdict.Mismatch mismatch(FilterCondition condition, String found, Verdict.Cause cause) {
        return new Verdict.Mismatch(String.join(".", condition.path()), condition.json(), found, cause);
    }

    private static String quote(List<MessageField.Leaf> leaves) {
        StringJoiner values = leaves.size() == 1 ? new StringJoiner(",") : new StringJoiner(",", "[", "]");
        for (int i = 0; i < leaves.size() && values.length() <= MAX_QUOTED_CHARACTERS; i++) {
            values.add(leaves.get(i).value().json());
        }
        return shorten(values.toString());
    }

    private static String shorten(String text) {
        if (text.length() <= MAX_QUOTED_CHARACTERS) {
            return text;
        }
        boolean splitsPair = Character.isLowSurrogate(text.charAt(MAX_QUOTED_CHARACTERS));
        return text.substring(0, MAX_QUOTED_CHARACTERS - (splitsPair ? 1 : 0)) + "...";
    }
}
