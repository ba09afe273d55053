package io.belfry.policy.filter;

import java.util.ArrayList;
import java.util.List;

/** One way to satisfy a policy once its {@code $or}s are expanded. All its conditions must hold. */
record Branch(List<FilterCondition> conditions) {
    static final int MATCHED = -1;

    /** The position of the first condition that fails, or {@link #MATCHED}. */
    int firstFailure(MessageField root) {
        int inArrays = 0;
        boolean undecided = false;
        for (int i = 0; i < conditions.size(); i++) {
            FilterCondition condition = conditions.get(i);
            MessageField field = root.find(condition.path());
            if (!condition.isMetBy(field)) {
                if (!condition.allowsAbsence() || !field.inArrayOfObjects()) {
                    return i;
                }
                // The policy key may still be absent from the array element that meets the other conditions.
                undecided = true;
            }
            if (field.inArrayOfObjects()) {
                inArrays++;
            }
        }
        return undecided || inArrays > 1 ? ElementJoin.firstFailure(conditions, root) : MATCHED;
    }

    /** A later condition on the same policy key replaces the earlier one, as in SNS. */
    Branch with(FilterCondition added) {
        List<FilterCondition> all = new ArrayList<>(conditions);
        all.removeIf(condition -> condition.path().equals(added.path()));
        all.add(added);
        return new Branch(List.copyOf(all));
    }
}
