package io.belfry.policy.filter;

import static io.belfry.policy.filter.PolicyParser.refusal;

import com.fasterxml.jackson.databind.JsonNode;
import io.belfry.common.net.IpLiterals;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Parses one entry of a policy key's list. The error messages are those of SNS, oddities included. */
final class RuleParser {
    private static final String IGNORE_CASE = "equals-ignore-case";
    private static final Set<String> TEXT_OPERATORS = Set.of("prefix", "suffix", IGNORE_CASE, "wildcard");
    private static final Set<String> OTHER_OPERATORS = Set.of("anything-but", "numeric", "cidr", "exists");

    private RuleParser() {}

    static boolean namesAnOperator(JsonNode object) {
        return object.propertyStream()
                .map(Map.Entry::getKey)
                .anyMatch(name -> TEXT_OPERATORS.contains(name) || OTHER_OPERATORS.contains(name));
    }

    static MatchRule parse(JsonNode entry) {
        if (!entry.isObject()) {
            return new MatchRule.Exact(scalar(entry));
        }
        String operator = operator(entry, "Match");
        JsonNode operand = entry.get(operator);
        return switch (operator) {
            case "prefix", "suffix" ->
                operand.isObject() ? affixIgnoringCase(operator, operand) : textRule(operator, operand);
            case IGNORE_CASE, "wildcard" -> textRule(operator, operand);
            case "anything-but" ->
                new MatchRule.AnythingBut(operand.isObject() ? excludedPatterns(operand) : excludedValues(operand));
            case "numeric" -> NumericParser.parse(operand);
            case "cidr" -> cidr(text("prefix", operand));
            case "exists" -> exists(operand);
            default -> throw refusal("Unrecognized match type " + operator);
        };
    }

    private static JsonScalar scalar(JsonNode node) {
        return switch (node.getNodeType()) {
            case STRING -> new JsonScalar.Text(node.textValue());
            case NUMBER -> new JsonScalar.Numeric(node.doubleValue());
            case BOOLEAN -> node.booleanValue() ? JsonScalar.Literal.TRUE : JsonScalar.Literal.FALSE;
            case NULL -> JsonScalar.Literal.NULL;
            default -> throw refusal("Match value must be String, number, true, false, or null");
        };
    }

    private static String operator(JsonNode expression, String kind) {
        if (expression.isEmpty()) {
            throw refusal(kind + " expression name not found");
        }
        if (expression.size() > 1) {
            throw refusal("Only one key allowed in match expression");
        }
        return expression.fieldNames().next();
    }

    private static String text(String operator, JsonNode operand) {
        if (!operand.isTextual()) {
            throw refusal(operator + " match pattern must be a string");
        }
        return operand.textValue();
    }

    private static MatchRule textRule(String operator, JsonNode operand) {
        String text = text(operator, operand);
        return switch (operator) {
            case "prefix" -> new MatchRule.Part(Anchor.START, text, false);
            case "suffix" -> new MatchRule.Part(Anchor.END, text, false);
            case IGNORE_CASE -> new MatchRule.Part(Anchor.BOTH, text, true);
            default -> Wildcard.parse(text);
        };
    }

    private static MatchRule affixIgnoringCase(String affix, JsonNode expression) {
        boolean prefix = affix.equals("prefix");
        String operator = operator(expression, prefix ? "Prefix" : "Suffix");
        if (!operator.equals(IGNORE_CASE)) {
            throw refusal("Unsupported " + affix + " pattern: " + operator);
        }
        return new MatchRule.Part(prefix ? Anchor.START : Anchor.END, text(operator, expression.get(operator)), true);
    }

    private static List<MatchRule> excludedPatterns(JsonNode expression) {
        String operator = operator(expression, "Anything-But");
        if (!TEXT_OPERATORS.contains(operator)) {
            throw refusal("Unsupported anything-but pattern: " + operator);
        }
        List<MatchRule> rules = new ArrayList<>();
        for (JsonNode operand : oneOrMany(expression.get(operator))) {
            MatchRule rule = textRule(operator, operand);
            if (rule instanceof MatchRule.Part part
                    && part.anchor() != Anchor.BOTH
                    && part.part().isEmpty()) {
                throw refusal("Null prefix/suffix not allowed");
            }
            rules.add(rule);
        }
        return List.copyOf(rules);
    }

    private static List<MatchRule> excludedValues(JsonNode operand) {
        List<JsonNode> members = oneOrMany(operand);
        Set<JsonScalar> values = new HashSet<>();
        for (JsonNode member : members) {
            if (!member.isTextual() && !member.isNumber()) {
                throw refusal(
                        operand.isArray()
                                ? "Inside anything but list, start|null|boolean is not supported."
                                : "Value of anything-but must be an array or single string/number value.");
            }
            if (member.isNumber() != members.get(0).isNumber()) {
                throw refusal(
                        "Inside anything but list, either all values are number or string, mixed type is not supported");
            }
            values.add(scalar(member));
        }
        return List.of(new MatchRule.OneOf(values));
    }

    private static List<JsonNode> oneOrMany(JsonNode operand) {
        if (operand.isArray() && operand.isEmpty()) {
            throw refusal("Empty arrays are not allowed");
        }
        return operand.isArray() ? operand.valueStream().toList() : List.of(operand);
    }

    private static MatchRule exists(JsonNode operand) {
        if (!operand.isBoolean()) {
            throw refusal("exists match pattern must be either true or false.");
        }
        return operand.booleanValue() ? new MatchRule.Exists() : new MatchRule.Absent();
    }

    private static MatchRule cidr(String block) {
        String[] halves = block.split("/", -1);
        if (halves.length != 2) {
            throw refusal("Malformed CIDR, one '/' required");
        }
        int maskBits;
        try {
            maskBits = Integer.parseInt(halves[1]);
        } catch (NumberFormatException e) {
            throw refusal("Malformed CIDR, mask bits must be an integer");
        }
        if (maskBits < 0) {
            throw refusal("Malformed CIDR, mask bits must not be negative");
        }
        byte[] address = IpLiterals.bytesAsWritten(halves[0]);
        if (address == null) {
            throw refusal("Nonstandard IP address: " + halves[0]);
        }
        int bits = address.length * Byte.SIZE;
        if (maskBits > bits) {
            throw refusal("Malformed CIDR, mask bits must not exceed " + bits);
        }
        Tokenizer.Network network = new Tokenizer.Network(bits, maskBits);
        return new MatchRule.Cidr(network, network.tokenOf(address));
    }
}
