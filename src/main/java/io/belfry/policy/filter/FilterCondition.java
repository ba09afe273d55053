package io.belfry.policy.filter;

import java.util.List;

/**
 * A policy key and its rules. The condition is met if any one rule accepts a value.
 *
 * @param json the rules as the user wrote them
 */
record FilterCondition(List<String> path, List<MatchRule> rules, boolean allowsAbsence, String json) {
    boolean accepts(JsonScalar value) {
        return MatchRule.anyAccepts(rules, value);
    }

    /** Whether the field meets this condition, taken apart from the other conditions. */
    boolean isMetBy(MessageField field) {
        List<MessageField.Leaf> leaves = field.leaves();
        if (leaves.isEmpty()) {
            return allowsAbsence && field.invalidText() == null;
        }
        for (int i = 0; i < leaves.size(); i++) {
            if (accepts(leaves.get(i).value())) {
                return true;
            }
        }
        return false;
    }
}
