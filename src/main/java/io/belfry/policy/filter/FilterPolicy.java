package io.belfry.policy.filter;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A subscription's filter policy, validated as SNS validates it. Immutable. */
public final class FilterPolicy {
    private final String json;
    private final FilterScope scope;
    private final List<Branch> branches;

    FilterPolicy(String json, FilterScope scope, List<Branch> branches) {
        this.json = json;
        this.scope = scope;
        this.branches = List.copyOf(branches);
    }

    /**
     * Gives null for blank text or an empty object, which both mean no policy.
     *
     * @throws InvalidDocumentException with the words that SNS puts after "Invalid parameter: "
     */
    public static @Nullable FilterPolicy parse(String json, FilterScope scope) {
        return PolicyParser.parse(json, scope);
    }

    /** The text as SNS reads it back: as it was given, but without white space. */
    public String json() {
        return json;
    }

    public FilterScope scope() {
        return scope;
    }

    public boolean matches(FilterInput input) {
        MessageField root = input.fields(scope);
        for (int i = 0; root != null && i < branches.size(); i++) {
            if (branches.get(i).firstFailure(root) == Branch.MATCHED) {
                return true;
            }
        }
        return false;
    }

    /** If every {@code $or} branch fails, reports the failed condition of the branch that got furthest. */
    public Verdict explain(FilterInput input) {
        MessageField root = input.fields(scope);
        FilterCondition blamed = branches.get(0).conditions().get(0);
        if (root == null) {
            return Mismatches.ofUnreadable(blamed, scope);
        }
        int furthest = 0;
        for (Branch branch : branches) {
            int failure = branch.firstFailure(root);
            if (failure == Branch.MATCHED) {
                return new Verdict.Match();
            }
            if (failure > furthest) {
                furthest = failure;
                blamed = branch.conditions().get(failure);
            }
        }
        return Mismatches.of(blamed, root.find(blamed.path()));
    }

    List<Branch> branches() {
        return branches;
    }
}
