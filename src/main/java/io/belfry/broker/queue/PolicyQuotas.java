package io.belfry.broker.queue;

import static io.belfry.model.ErrorCode.INVALID_ATTRIBUTE_VALUE;
import static io.belfry.model.ErrorCode.OVER_LIMIT;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.belfry.model.Json;
import io.belfry.policy.access.Policy;
import java.util.List;

/** SQS's limits on a queue's policy, so that one which works here also fits on AWS. */
final class PolicyQuotas {
    private static final int MAX_BYTES = 8192;
    private static final int MAX_STATEMENTS = 20;
    private static final int MAX_ACTIONS = 7;
    private static final int MAX_CONDITIONS = 10;
    private static final int MAX_PRINCIPALS = 50;

    private PolicyQuotas() {}

    static Policy checked(Policy policy) {
        if (policy.json().getBytes(UTF_8).length > MAX_BYTES) {
            throw OVER_LIMIT.with("Submitted policy is over max allowed size. It can have " + MAX_BYTES + " bytes.");
        }
        if (policy.statementCount() > MAX_STATEMENTS) {
            throw OVER_LIMIT.with(
                    policy.statementCount() + " Statements were found, maximum allowed is " + MAX_STATEMENTS + ".");
        }
        JsonNode statements = Json.parse(policy.json()).path("Statement");
        for (JsonNode statement : statements.isArray() ? statements : List.of(statements)) {
            checkStatement(statement);
        }
        return policy;
    }

    private static void checkStatement(JsonNode statement) {
        int actions =
                statement.path("Action").size() + statement.path("NotAction").size();
        if (actions > MAX_ACTIONS) {
            throw OVER_LIMIT.with(excess(actions, "actions", MAX_ACTIONS));
        }
        int conditions = countWithin(statement.path("Condition"));
        if (conditions > MAX_CONDITIONS) {
            throw OVER_LIMIT.with(excess(conditions, "conditions", MAX_CONDITIONS));
        }
        int principals = countWithin(statement.path("Principal")) + countWithin(statement.path("NotPrincipal"));
        if (principals > MAX_PRINCIPALS) {
            throw INVALID_ATTRIBUTE_VALUE.with(
                    "Invalid value for the parameter " + excess(principals, "principals", MAX_PRINCIPALS) + ".");
        }
    }

    /** Counts the condition keys under all operators, or the principals of all kinds. */
    private static int countWithin(JsonNode groups) {
        return groups.valueStream()
                .mapToInt(group -> group.isContainerNode() ? group.size() : 1)
                .sum();
    }

    private static String excess(int count, String what, int most) {
        return count + " " + what + " were found in a statement from the submitted policy, max allowed is " + most;
    }
}
