package io.belfry.policy.access;

import java.util.Arrays;
import java.util.List;

/**
 * Allows or denies the requests for which all of its clauses hold.
 *
 * @param sid empty if it has none
 * @param name the Sid, or else the position
 * @param decision made once, so that evaluation allocates nothing
 */
record Statement(String sid, String name, Decision decision, Clause action, Clause[] clauses) {

    boolean appliesTo(AccessRequest request) {
        for (Clause clause : clauses) {
            if (!clause.holds(request)) {
                return false;
            }
        }
        return true;
    }

    List<Clause> failingClauses(AccessRequest request) {
        return Arrays.stream(clauses).filter(clause -> !clause.holds(request)).toList();
    }
}
