package io.belfry.broker.topic;

import com.fasterxml.jackson.databind.JsonNode;
import io.belfry.model.Arn;
import io.belfry.model.AttributeChanges;
import io.belfry.model.InvalidDocumentException;
import io.belfry.model.Json;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads the values of topic and subscription attributes. Every refusal starts with the attribute's name. */
final class AttributeValues {
    private AttributeValues() {}

    static InvalidDocumentException invalid(String name, String reason) {
        return new InvalidDocumentException(name + ": " + reason);
    }

    static boolean flag(AttributeChanges changes, String name, boolean current) {
        return changes.take(name, current, text -> {
            Boolean flag = AttributeChanges.parseFlag(text);
            if (flag == null) {
                throw invalid(name, "Invalid value [" + text + "]. Must be true or false.");
            }
            return flag;
        });
    }

    /** Reads an attribute that an empty text removes. The attribute's name is added to the parser's errors. */
    static <T> @Nullable T optional(
            AttributeChanges changes, String name, @Nullable T current, Function<String, @Nullable T> parse) {
        return changes.takeOptional(name, current, text -> {
            try {
                return parse.apply(text);
            } catch (InvalidDocumentException e) {
                throw invalid(name, e.getMessage());
            }
        });
    }

    static String oneOf(String text, String... allowed) {
        if (!List.of(allowed).contains(text)) {
            throw new InvalidDocumentException(
                    "Invalid value [" + text + "]. Must be " + String.join(" or ", allowed) + ".");
        }
        return text;
    }

    static int number(String text, int least, int most, String unit) {
        Integer number = AttributeChanges.parseNumber(text, least, most);
        if (number == null) {
            throw new InvalidDocumentException(
                    text + " is not an integer between " + least + " and " + most + " " + unit);
        }
        return number;
    }

    static String roleArn(String text) {
        Arn role = Arn.tryParse(text);
        if (role == null || !role.service().equals("iam")) {
            throw new InvalidDocumentException(text + " is not a valid role ARN");
        }
        return text;
    }

    /** A JSON object with no other members than these. */
    static JsonNode object(String text, String... members) {
        JsonNode document;
        try {
            document = Json.parse(text);
        } catch (InvalidDocumentException e) {
            throw new InvalidDocumentException("failed to parse JSON. " + e.getMessage());
        }
        if (!document.isObject()) {
            throw new InvalidDocumentException("failed to parse JSON. It must be an object.");
        }
        for (Map.Entry<String, JsonNode> member : document.properties()) {
            if (!List.of(members).contains(member.getKey())) {
                throw new InvalidDocumentException("Unexpected JSON member: " + member.getKey());
            }
        }
        return document;
    }

    static void refuseUnknown(AttributeChanges changes) {
        String unknown = changes.unknownName();
        if (unknown != null) {
            throw new InvalidDocumentException("AttributeName Reason: " + unknown + " cannot be set here");
        }
    }

    /** Whether each named attribute reads the same in both listings. */
    static boolean agree(Map<String, String> current, Map<String, String> wanted, Set<String> names) {
        return names.stream().allMatch(name -> Objects.equals(current.get(name), wanted.get(name)));
    }
}
