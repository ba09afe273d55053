package io.belfry.policy.filter;

import java.util.List;

/**
 * A key of a policy and its rules, of which any one will do.
 *
 * @param json the rules as the user wrote them
 */
record FilterCondition(List<String> path, List<MatchRule> rules, boolean allowsAbsence, String json) {
    boolean accepts(JsonScalar value) {
        return MatchRule.anyAccepts(rules, value);
    }

    /** Whether the field would do, were there no other conditions. */
    boolean isMetBy(Field field) {
        List<Field.Leaf> leaves = field.leaves();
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
