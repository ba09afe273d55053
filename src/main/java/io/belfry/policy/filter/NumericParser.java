package io.belfry.policy.filter;

import static io.belfry.policy.filter.PolicyParser.refusal;

import com.fasterxml.jackson.databind.JsonNode;

/** Reads the operand of {@code numeric}: one comparison, or a lower bound followed by an upper one. */
final class NumericParser {
    private NumericParser() {}

    static MatchRule parse(JsonNode terms) {
        if (!terms.isArray()) {
            throw refusal("Value of numeric must be an array.");
        }
        if (!terms.path(0).isTextual()) {
            throw refusal("Invalid member in numeric match: " + (terms.isEmpty() ? "]" : firstToken(terms.get(0))));
        }
        String operator = terms.get(0).textValue();
        MatchRule rule = switch (operator) {
            case "=" -> new MatchRule.Exact(new JsonScalar.Numeric(number("equals", terms.path(1))));
            case "<", "<=" ->
                new MatchRule.Range(Double.NEGATIVE_INFINITY, highest(operator, number(operator, terms.path(1))));
            case ">", ">=" -> fromLowerBound(operator, terms);
            default -> throw refusal("Unrecognized numeric range operator: " + operator);
        };
        if (terms.size() > 2 && !operator.startsWith(">")) {
            throw refusal("Too many elements in numeric expression");
        }
        return rule;
    }

    private static MatchRule fromLowerBound(String lowerOperator, JsonNode terms) {
        double bottom = number(lowerOperator, terms.path(1));
        double lowest = lowerOperator.equals(">") ? Math.nextUp(bottom) : bottom;
        if (terms.size() == 2) {
            return new MatchRule.Range(lowest, Double.POSITIVE_INFINITY);
        }
        if (!terms.get(2).isTextual()) {
            throw refusal("Bad value in numeric range: " + firstToken(terms.get(2)));
        }
        String upperOperator = terms.get(2).textValue();
        if (!upperOperator.equals("<") && !upperOperator.equals("<=")) {
            throw refusal("Bad numeric range operator: " + upperOperator);
        }
        double top = number(upperOperator, terms.path(3));
        if (terms.size() > 4) {
            throw refusal("Too many terms in numeric range expression");
        }
        if (bottom >= top) {
            throw refusal("Bottom must be less than top");
        }
        return new MatchRule.Range(lowest, highest(upperOperator, top));
    }

    private static double highest(String operator, double top) {
        return operator.equals("<") ? Math.nextDown(top) : top;
    }

    private static double number(String operator, JsonNode operand) {
        if (!operand.isNumber()) {
            throw refusal("Value of " + operator + " must be numeric");
        }
        return operand.doubleValue();
    }

    private static String firstToken(JsonNode node) {
        return node.isContainerNode() ? node.asToken().asString() : node.asText();
    }
}
