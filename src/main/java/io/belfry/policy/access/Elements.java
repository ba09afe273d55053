package io.belfry.policy.access;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import io.belfry.model.InvalidDocumentException;
import io.belfry.model.Json;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Helpers for reading the elements of a policy's JSON. */
public final class Elements {
    private Elements() {}

    /** Wherever the language takes a list, it also takes a single value. */
    public static List<JsonNode> oneOrMany(JsonNode node) {
        return node.isArray() ? node.valueStream().toList() : List.of(node);
    }

    static List<String> strings(String element, JsonNode node) {
        List<JsonNode> values = oneOrMany(node);
        if (values.isEmpty() || !values.stream().allMatch(JsonNode::isTextual)) {
            throw new InvalidDocumentException(element + " must be a string or a list of at least one string");
        }
        return values.stream().map(JsonNode::textValue).toList();
    }

    static String optionalText(JsonNode parent, String element) {
        if (parent.has(element) && !parent.get(element).isTextual()) {
            throw new InvalidDocumentException(element + " must be a string");
        }
        return parent.path(element).asText();
    }

    static Set<Map.Entry<String, JsonNode>> members(String what, JsonNode node) {
        if (!node.isObject()) {
            throw new InvalidDocumentException(what + " must be a JSON object");
        }
        return node.properties();
    }

    static void allowOnly(String what, JsonNode node, Set<String> elements) {
        for (Map.Entry<String, JsonNode> member : members(what, node)) {
            if (!elements.contains(member.getKey())) {
                throw new InvalidDocumentException(what + " has the unknown element " + member.getKey());
            }
        }
    }

    /**
     * Drops white space, and keeps numbers as they were spelled. A repeated JSON key is refused, because otherwise the
     * first of two conditions would be lost unnoticed.
     */
    static String compact(String json) {
        StringWriter text = new StringWriter();
        try (JsonParser in = Json.FACTORY.createParser(json).enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION);
                JsonGenerator out = Json.FACTORY.createGenerator(text)) {
            while (in.nextToken() != null) {
                if (in.currentToken().isNumeric()) {
                    out.writeNumber(in.getText());
                } else {
                    out.copyCurrentEvent(in);
                }
            }
        } catch (JsonProcessingException e) {
            throw new InvalidDocumentException(e.getOriginalMessage());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }
}
