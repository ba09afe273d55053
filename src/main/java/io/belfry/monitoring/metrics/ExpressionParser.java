package io.belfry.monitoring.metrics;

import static java.util.Objects.requireNonNull;

import io.belfry.model.ApiException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.DoubleBinaryOperator;
import java.util.regex.Pattern;

/** Parses the subset of CloudWatch metric math that Belfry supports. */
final class ExpressionParser {
    private static final int MAX_NESTING = 50;
    private static final Pattern NUMBER = Pattern.compile("(?:\\d+\\.?\\d*|\\.\\d+)(?:[eE][+-]?\\d+)?");
    private static final Pattern TOKEN = Pattern.compile(NUMBER + "|\\w+|[<>=!]=|&&|\\|\\||\\S");
    /** From the loosest binding to the tightest. */
    private static final List<Map<String, DoubleBinaryOperator>> LEVELS = List.of(
            Map.of("OR", ExpressionParser::or, "||", ExpressionParser::or),
            Map.of("AND", ExpressionParser::and, "&&", ExpressionParser::and),
            Map.of(
                    "==", (a, b) -> truth(a == b),
                    "!=", (a, b) -> truth(a != b),
                    "<", (a, b) -> truth(a < b),
                    "<=", (a, b) -> truth(a <= b),
                    ">", (a, b) -> truth(a > b),
                    ">=", (a, b) -> truth(a >= b)),
            Map.of("+", Double::sum, "-", (a, b) -> a - b),
            Map.of("*", (a, b) -> a * b, "/", (a, b) -> a / b));

    private final String id;
    private final Deque<String> tokens = new ArrayDeque<>();
    private final Set<String> references = new HashSet<>();
    private int nesting;

    /** @param references the ids that it uses */
    record Parsed(Expression expression, Set<String> references) {}

    private ExpressionParser(String id) {
        this.id = id;
    }

    static Parsed parse(String id, String text) {
        ExpressionParser parser = new ExpressionParser(id);
        TOKEN.matcher(text).results().forEach(token -> parser.tokens.add(token.group()));
        Expression expression = parser.level(0);
        if (!parser.tokens.isEmpty()) {
            throw parser.unexpected(parser.tokens.remove());
        }
        return new Parsed(expression, parser.references);
    }

    private Expression level(int level) {
        if (level == LEVELS.size()) {
            if (++nesting > MAX_NESTING) {
                throw fault("It is nested more than " + MAX_NESTING + " deep.");
            }
            Expression operand = operand(next());
            nesting--;
            return operand;
        }
        Expression left = level(level + 1);
        while (!tokens.isEmpty() && LEVELS.get(level).containsKey(tokens.getFirst())) {
            left = new Expression.Binary(left, requireNonNull(LEVELS.get(level).get(next())), level(level + 1));
        }
        return left;
    }

    private Expression operand(String token) {
        if (token.equals("-")) {
            return new Expression.Binary(new Expression.Constant(0), (a, b) -> a - b, level(LEVELS.size()));
        }
        if (token.equals("(")) {
            return before(")", level(0));
        }
        if (NUMBER.matcher(token).matches()) {
            return new Expression.Constant(Double.parseDouble(token));
        }
        if (Character.isLowerCase(token.charAt(0))) {
            references.add(token);
            return new Expression.Reference(token);
        }
        if (!skip("(")) {
            throw unexpected(token);
        }
        return before(
                ")",
                switch (token) {
                    case "FILL" -> new Expression.Fill(before(",", level(0)), skip("REPEAT") ? null : level(0));
                    case "IF" -> new Expression.If(before(",", level(0)), level(0), skip(",") ? level(0) : null);
                    case "DIFF" -> new Expression.Diff(level(0));
                    default -> throw unexpected(token);
                });
    }

    private Expression before(String expected, Expression expression) {
        String token = next();
        if (!token.equals(expected)) {
            throw unexpected(token);
        }
        return expression;
    }

    private boolean skip(String token) {
        boolean found = token.equals(tokens.peek());
        if (found) {
            tokens.remove();
        }
        return found;
    }

    private String next() {
        if (tokens.isEmpty()) {
            throw fault("It ends too early.");
        }
        return tokens.remove();
    }

    private ApiException unexpected(String token) {
        return fault("'" + token + "' is out of place or not supported. "
                + "Belfry has ids, numbers, + - * /, comparisons, AND, OR, FILL, IF and DIFF.");
    }

    private ApiException fault(String reason) {
        return Inputs.invalid("Error in expression '" + id + "': " + reason);
    }

    private static double truth(boolean holds) {
        return holds ? 1 : 0;
    }

    private static double or(double a, double b) {
        return truth(a != 0 || b != 0);
    }

    private static double and(double a, double b) {
        return truth(a != 0 && b != 0);
    }
}
