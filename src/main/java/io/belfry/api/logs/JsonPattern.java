package io.belfry.api.logs;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import io.belfry.model.Json;
import java.math.BigDecimal;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Comparisons such as {@code $.delivery.statusCode >= 500}, joined by {@code &&} and {@code ||}, with brackets. */
final class JsonPattern {
    private static final int MAX_DEPTH = 32;
    private static final String DELIMITERS = "\"(){}=!<>&|";
    private static final Pattern SELECTOR = Pattern.compile("\\$(?:\\.[\\w-]++)++");
    private static final Pattern NUMBER = Pattern.compile("[+-]?\\d+(?:\\.\\d+)?(?:[eE][+-]?\\d{1,3})?");

    private final PatternText text;

    /** Operators are tried in this order, so {@code <=} must come before {@code <}. */
    private enum Operator {
        AT_MOST("<="),
        AT_LEAST(">="),
        DIFFERS("!="),
        BELOW("<"),
        ABOVE(">"),
        EQUALS("=");

        final String symbol;

        Operator(String symbol) {
            this.symbol = symbol;
        }

        boolean holds(int order) {
            return switch (this) {
                case AT_MOST -> order <= 0;
                case AT_LEAST -> order >= 0;
                case DIFFERS -> order != 0;
                case BELOW -> order < 0;
                case ABOVE -> order > 0;
                case EQUALS -> order == 0;
            };
        }
    }

    private JsonPattern(PatternText text) {
        this.text = text;
    }

    /** Parses the rest of a pattern whose opening brace has been read. */
    static Predicate<String> parse(PatternText text) {
        Predicate<JsonNode> test = new JsonPattern(text).anyOf(0);
        text.expect("}");
        if (!text.isAtEnd()) {
            throw text.error("nothing may follow the closing brace");
        }
        return message -> test.test(Json.parse(message));
    }

    private Predicate<JsonNode> anyOf(int depth) {
        Predicate<JsonNode> test = allOf(depth);
        while (text.take("||")) {
            test = test.or(allOf(depth));
        }
        return test;
    }

    private Predicate<JsonNode> allOf(int depth) {
        Predicate<JsonNode> test = operand(depth);
        while (text.take("&&")) {
            test = test.and(operand(depth));
        }
        return test;
    }

    private Predicate<JsonNode> operand(int depth) {
        if (!text.take("(")) {
            return comparison();
        }
        if (depth == MAX_DEPTH) {
            throw text.error("brackets may be at most " + MAX_DEPTH + " deep");
        }
        Predicate<JsonNode> inner = anyOf(depth + 1);
        text.expect(")");
        return inner;
    }

    private Predicate<JsonNode> comparison() {
        String selector = text.term(DELIMITERS);
        if (!SELECTOR.matcher(selector).matches()) {
            throw text.error("expected a selector of plain names, such as $.delivery.statusCode");
        }
        JsonPointer member = JsonPointer.compile(selector.substring(1).replace('.', '/'));
        for (Operator operator : Operator.values()) {
            if (text.take(operator.symbol)) {
                Predicate<JsonNode> test = against(operator, text.term(DELIMITERS));
                return record -> test.test(record.at(member));
            }
        }
        throw text.error("expected one of = != < <= > >=, as no other test is supported");
    }

    /** A member that is missing passes no comparison. */
    private Predicate<JsonNode> against(Operator operator, String value) {
        BigDecimal number = NUMBER.matcher(value).matches() ? new BigDecimal(value) : null;
        boolean onText = operator == Operator.EQUALS || operator == Operator.DIFFERS;
        if (number == null && !onText) {
            throw text.error(operator.symbol + " needs a number");
        }
        Predicate<String> wildcard = wildcard(value);
        return node -> (number != null && node.isNumber())
                ? operator.holds(node.decimalValue().compareTo(number))
                : (onText && node.isValueNode() && wildcard.test(node.asText()) == (operator == Operator.EQUALS));
    }

    private Predicate<String> wildcard(String value) {
        boolean anyStart = value.startsWith("*");
        String rest = value.substring(anyStart ? 1 : 0);
        boolean anyEnd = rest.endsWith("*");
        String core = rest.substring(0, rest.length() - (anyEnd ? 1 : 0));
        if (core.contains("*")) {
            throw text.error("* is supported only at the start and the end of a value");
        }
        if (anyStart) {
            return anyEnd ? found -> found.contains(core) : found -> found.endsWith(core);
        }
        return anyEnd ? found -> found.startsWith(core) : core::equals;
    }
}
