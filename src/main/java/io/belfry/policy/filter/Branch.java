package io.belfry.policy.filter;

import java.util.ArrayList;
import java.util.List;

/** One way to satisfy a policy, after its {@code $or}s are multiplied out: conditions that must all hold. */
record Branch(List<FilterCondition> conditions) {
    static final int MATCHED = -1;

    /** The position of the first condition that fails, or {@link #MATCHED}. */
    int firstFailure(Field root) {
        int inArrays = 0;
        boolean undecided = false;
        for (int i = 0; i < conditions.size(); i++) {
            FilterCondition condition = conditions.get(i);
            Field field = root.find(condition.path());
            if (!condition.isMetBy(field)) {
                if (!condition.allowsAbsence() || !field.inArrayOfObjects()) {
                    return i;
                }
                // The key may yet be absent from the element that meets the other conditions.
                undecided = true;
            }
            if (field.inArrayOfObjects()) {
                inArrays++;
            }
        }
        return undecided || inArrays > 1 ? ElementJoin.firstFailure(conditions, root) : MATCHED;
    }

    /** A later condition on the same key takes the place of the earlier one, as in SNS. */
    Branch with(FilterCondition added) {
        List<FilterCondition> all = new ArrayList<>(conditions);
        all.removeIf(condition -> condition.path().equals(added.path()));
        all.add(added);
        return new Branch(List.copyOf(all));
    }
}
