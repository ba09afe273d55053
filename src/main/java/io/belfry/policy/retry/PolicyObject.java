package io.belfry.policy.retry;

import com.fasterxml.jackson.databind.JsonNode;
import io.belfry.model.InvalidDocumentException;
import io.belfry.model.Json;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One object of a delivery policy, read with AWS's error texts. A member that is null counts as absent. */
final class PolicyObject {
    private final JsonNode node;
    private final String path;

    private PolicyObject(JsonNode node, String path, List<String> names) {
        this.node = node;
        this.path = path;
        for (Map.Entry<String, JsonNode> member : node.properties()) {
            if (!names.contains(member.getKey())) {
                throw new InvalidDocumentException("Unexpected JSON member: " + pathOf(member.getKey()));
            }
        }
    }

    static PolicyObject parse(String json, List<String> names) {
        JsonNode root;
        try {
            root = Json.parse(json);
        } catch (InvalidDocumentException e) {
            throw new InvalidDocumentException("Invalid JSON: " + e.getMessage());
        }
        if (!root.isObject()) {
            throw new InvalidDocumentException("Invalid JSON: expecting an object");
        }
        return new PolicyObject(root, "", names);
    }

    @Nullable
    PolicyObject object(String name, List<String> names) {
        JsonNode value = member(name, "object", JsonNode::isObject);
        return value == null ? null : new PolicyObject(value, pathOf(name), names);
    }

    @Nullable
    Integer integer(String name) {
        JsonNode value = member(name, "integer", JsonNode::isIntegralNumber);
        if (value != null && !value.canConvertToInt()) {
            throw invalid(name, "is out of range");
        }
        return value == null ? null : value.intValue();
    }

    @Nullable
    String text(String name) {
        JsonNode value = member(name, "string", JsonNode::isTextual);
        return value == null ? null : value.textValue();
    }

    boolean flag(String name) {
        JsonNode value = member(name, "boolean", JsonNode::isBoolean);
        return value != null && value.booleanValue();
    }

    String pathOf(String name) {
        return path.isEmpty() ? name : path + "." + name;
    }

    InvalidDocumentException invalid(String name, String complaint) {
        return new InvalidDocumentException(pathOf(name) + " " + complaint);
    }

    InvalidDocumentException invalid(String complaint) {
        return new InvalidDocumentException(path + ": " + complaint);
    }

    private @Nullable JsonNode member(String name, String type, Predicate<JsonNode> hasType) {
        if (!node.hasNonNull(name)) {
            return null;
        }
        JsonNode value = node.get(name);
        if (!hasType.test(value)) {
            String received = value.getNodeType().name().toLowerCase(Locale.ROOT);
            throw invalid(
                    name,
                    "type mismatch, expecting " + type + ", received " + (value.isContainerNode() ? "an " : "a ")
                            + received);
        }
        return value;
    }
}
