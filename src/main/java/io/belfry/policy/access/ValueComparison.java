package io.belfry.policy.access;

import java.util.Arrays;
import java.util.List;

/**
 * Compares one value of the request with a list from the policy. Conditions, Action and Resource all use it. For a key
 * with a single value, ForAllValues and ForAnyValue matter only when the value is absent.
 *
 * @param subject such as {@code NotAction} or {@code ArnEquals aws:SourceArn}
 */
record ValueComparison(
        String subject,
        ContextKey.Reader reader,
        List<String> values,
        ValueTest[] tests,
        boolean negated,
        boolean whenAbsent)
        implements Clause {

    static ValueComparison of(
            String subject,
            ContextKey.Reader reader,
            ConditionOperator operator,
            List<String> values,
            boolean whenAbsent) {
        ValueTest[] tests = values.stream().map(operator.compiler()).toArray(ValueTest[]::new);
        return new ValueComparison(subject, reader, values, tests, operator.negated(), whenAbsent);
    }

    @Override
    public boolean holds(AccessRequest request) {
        String actual = reader.read(request);
        return actual == null ? whenAbsent : holdsOf(actual, request);
    }

    boolean holdsOf(String actual, AccessRequest request) {
        for (ValueTest test : tests) {
            if (test.matches(actual, request)) {
                return !negated;
            }
        }
        return negated;
    }

    @Override
    public String explain(AccessRequest request) {
        return Clause.mismatch(subject, values, reader.read(request));
    }

    List<ContextKey> variables() {
        return Arrays.stream(tests).flatMap(test -> test.variables().stream()).toList();
    }
}
