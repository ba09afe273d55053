package io.belfry.delivery.push;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.belfry.model.InvalidDocumentException;
import io.belfry.model.Json;

/** Parsing and checks that the payloads of all platforms share. */
final class PayloadRules {
    static final String ATTRIBUTES = "AWS.SNS.MOBILE.";

    private PayloadRules() {}

    static ObjectNode parse(String text) {
        JsonNode document;
        try {
            document = Json.parse(text);
        } catch (InvalidDocumentException e) {
            throw new InvalidDocumentException("Notification is malformed: it is not JSON");
        }
        return object(document, "it");
    }

    static ObjectNode object(JsonNode node, String name) {
        if (node instanceof ObjectNode object) {
            return object;
        }
        throw new InvalidDocumentException("Notification is malformed: " + name + " must be a JSON object");
    }

    /** The member at this path, which is added if it is missing. */
    static ObjectNode within(ObjectNode root, String... path) {
        ObjectNode node = root;
        for (String name : path) {
            node = node.hasNonNull(name) ? object(node.get(name), name) : node.putObject(name);
        }
        return node;
    }

    static void checkSize(int bytes, int limit) {
        if (bytes > limit) {
            throw new InvalidDocumentException(
                    "Notification is too long: it has " + bytes + " bytes, and the platform takes " + limit);
        }
    }
}
