package io.belfry.policy.filter;

import io.belfry.model.Json;

/** Whether a message matched a filter policy and, if it did not, why. */
public sealed interface Verdict {
    record Match() implements Verdict {}

    /**
     * Why a message was filtered out.
     *
     * @param key the policy's key that failed, with dots between its levels
     * @param expected the policy's list for that key, as JSON
     * @param found the message's values, as JSON and cut short if long; empty if it has none
     */
    record Mismatch(String key, String expected, String found, Cause cause) implements Verdict {
        public String describe() {
            String outcome = switch (cause) {
                case MISSING_KEY -> "but the message has no such key";
                case DIFFERENT_VALUE -> "found " + found;
                case NO_ATTRIBUTES -> "but the message has no attributes";
                case INVALID_ATTRIBUTE -> "but " + found + " is not valid for the attribute's type";
                case INVALID_BODY -> "but the body is not a JSON object of at most " + Json.MAX_DEPTH + " levels";
            };
            return new JsonScalar.Text(key).json() + ": expected " + expected + ", " + outcome;
        }
    }

    enum Cause {
        MISSING_KEY,
        DIFFERENT_VALUE,
        NO_ATTRIBUTES,
        INVALID_ATTRIBUTE,
        INVALID_BODY
    }
}
