package io.belfry.policy.access;

import java.util.List;
import java.util.function.Function;

/**
 * A condition on a key that can have several values.
 *
 * @param ofAll whether it must hold for every value, or for at least one
 */
record SetComparison(ValueComparison each, Function<AccessRequest, List<String>> reader, boolean ofAll)
        implements Clause {
    @Override
    public boolean holds(AccessRequest request) {
        List<String> values = reader.apply(request);
        for (String value : values) {
            if (each.holdsOf(value, request) != ofAll) {
                return !ofAll;
            }
        }
        return values.isEmpty() ? each.whenAbsent() : ofAll;
    }

    @Override
    public String explain(AccessRequest request) {
        List<String> values = reader.apply(request);
        return Clause.mismatch(each.subject(), each.values(), values.isEmpty() ? null : String.join(", ", values));
    }
}
