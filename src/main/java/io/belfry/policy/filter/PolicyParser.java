package io.belfry.policy.filter;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.belfry.model.InvalidDocumentException;
import io.belfry.model.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Parses a filter policy into branches, and enforces the limits of SNS. */
final class PolicyParser {
    private static final int MAX_BYTES = 256 * 1024;
    /** The limit of SNS. The bit masks of {@link ElementJoin} have room for no more. */
    private static final int MAX_KEYS = 5;

    private static final int MAX_COMBINATIONS = 150;
    private static final int MAX_WILDCARD_POINTS = 100;
    private static final String TOO_COMPLEX = "Filter policy is too complex";

    private final FilterScope scope;
    private long wildcardPoints;

    /** The branches so far, and the combinations of values that SNS counts for them. */
    private record Expansion(List<Branch> branches, long combinations) {
        Expansion {
            if (combinations > MAX_COMBINATIONS) {
                throw refusal(TOO_COMPLEX);
            }
        }
    }

    private PolicyParser(FilterScope scope) {
        this.scope = scope;
    }

    static InvalidDocumentException refusal(String reason) {
        return new InvalidDocumentException("FilterPolicy: " + reason);
    }

    static @Nullable FilterPolicy parse(String json, FilterScope scope) {
        if (json.isBlank()) {
            return null;
        }
        JsonNode root = readObject(json);
        if (root.isEmpty()) {
            return null;
        }
        Expansion expansion =
                new PolicyParser(scope).object(root, List.of(), 1, new Expansion(List.of(new Branch(List.of())), 1));
        return new FilterPolicy(withoutWhiteSpace(json), scope, expansion.branches());
    }

    private static JsonNode readObject(String json) {
        if (json.getBytes(UTF_8).length > MAX_BYTES) {
            throw refusal("Filter policy can not be larger than 256 KB");
        }
        JsonNode root;
        try {
            root = Json.parse(json);
        } catch (InvalidDocumentException | NumberFormatException e) {
            throw refusal("failed to parse JSON. " + e.getMessage());
        }
        if (!root.isObject()) {
            throw refusal("Filter is not an object");
        }
        return root;
    }

    private Expansion object(JsonNode object, List<String> path, int level, Expansion before) {
        if (object.isEmpty()) {
            throw refusal("Empty objects are not allowed");
        }
        Expansion expansion = before;
        for (Map.Entry<String, JsonNode> property : object.properties()) {
            String name = property.getKey();
            JsonNode value = property.getValue();
            if (name.equals("$or") && isChoice(value)) {
                expansion = choice(value, path, level, expansion);
            } else if (value.isObject()) {
                expansion = object(value, extend(path, name), level + 1, expansion);
            } else if (value.isArray()) {
                expansion = require(condition(extend(path, name), value, level), level, expansion);
            } else {
                throw refusal("\"" + name + "\" must be an object or an array");
            }
        }
        return expansion;
    }

    /** An {@code $or} of any other shape is an ordinary policy key. */
    private static boolean isChoice(JsonNode value) {
        return value.isArray()
                && value.size() >= 2
                && value.valueStream().allMatch(option -> option.isObject() && !RuleParser.namesAnOperator(option));
    }

    private Expansion choice(JsonNode options, List<String> path, int level, Expansion before) {
        Expansion sum = new Expansion(List.of(), 0);
        for (JsonNode option : options) {
            Expansion next = object(option, path, level, before);
            List<Branch> branches = new ArrayList<>(sum.branches());
            branches.addAll(next.branches());
            sum = new Expansion(branches, sum.combinations() + next.combinations());
        }
        return sum;
    }

    private FilterCondition condition(List<String> path, JsonNode list, int level) {
        if (list.isEmpty()) {
            throw refusal("Empty arrays are not allowed");
        }
        if (level > 1 && scope == FilterScope.MESSAGE_ATTRIBUTES) {
            throw new InvalidDocumentException(
                    "Filter policy scope MessageAttributes does not support nested filter policy");
        }
        List<MatchRule> rules =
                List.copyOf(list.valueStream().map(RuleParser::parse).toList());
        wildcardPoints += WildcardPoints.ofKey(rules);
        if (wildcardPoints > MAX_WILDCARD_POINTS) {
            throw refusal(TOO_COMPLEX + ": its wildcards can not exceed " + MAX_WILDCARD_POINTS + " points");
        }
        return SharedConditions.share(
                new FilterCondition(path, rules, rules.contains(new MatchRule.Absent()), Json.write(list)));
    }

    private static Expansion require(FilterCondition condition, int level, Expansion before) {
        List<Branch> branches =
                before.branches().stream().map(branch -> branch.with(condition)).toList();
        if (branches.stream().anyMatch(branch -> branch.conditions().size() > MAX_KEYS)) {
            throw refusal("Filter policy can not have more than " + MAX_KEYS + " keys");
        }
        return new Expansion(branches, before.combinations() * condition.rules().size() * level);
    }

    /** A dot separates levels in a body, but is an ordinary character in an attribute's name. */
    private List<String> extend(List<String> path, String name) {
        List<String> longer = new ArrayList<>(path);
        longer.addAll(scope == FilterScope.MESSAGE_BODY ? List.of(name.split("\\.", -1)) : List.of(name));
        if (longer.size() > Json.MAX_DEPTH) {
            throw refusal(TOO_COMPLEX + ": a key can not have more than " + Json.MAX_DEPTH + " levels");
        }
        return List.copyOf(longer);
    }

    /** Works on the text, because writing the parsed tree would change how numbers and escapes are spelled. */
    private static String withoutWhiteSpace(String json) {
        StringBuilder compact = new StringBuilder(json.length());
        boolean quoted = false;
        boolean escaped = false;
        for (int i = 0; i < json.length(); i++) {
            char c = json.charAt(i);
            if (quoted || c > ' ') {
                compact.append(c);
            }
            quoted ^= c == '"' && !escaped;
            escaped = c == '\\' && !escaped;
        }
        return compact.toString();
    }
}
