package io.belfry.api.sns;

import static java.util.Objects.requireNonNullElse;

import io.belfry.api.AttributeSyntax;
import io.belfry.common.wire.MapField;
import io.belfry.common.wire.Params;
import io.belfry.model.ApiException;
import io.belfry.model.Characters;
import io.belfry.model.ErrorCode;
import io.belfry.model.MessageAttribute;
import io.belfry.model.TextScan;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** SNS's rules for message attributes. A violation fails the whole call, even in a batch. */
final class PublishedAttributes {
    private static final MapField FIELD = MapField.nested("MessageAttributes", "Name", "Value");

    private PublishedAttributes() {}

    /** @param path where the parameters are in the request, for AWS's validation message */
    static List<MessageAttribute> read(Params params, String path) {
        Map<String, Params> given = params.structMap(FIELD);
        if (given.isEmpty()) {
            return List.of();
        }
        List<MessageAttribute> attributes = new ArrayList<>(given.size());
        given.forEach((name, value) -> {
            String type = value.text("DataType");
            if (type == null) {
                throw Sns.mustNotBeNull(path + "messageAttributes." + name + ".member.dataType");
            }
            checkName(name);
            attributes.add(readValue(name, type, value));
        });
        return attributes;
    }

    private static void checkName(String name) {
        int odd = AttributeSyntax.oddCharacter(name);
        if (name.isEmpty()) {
            throw invalid("The request must contain non-empty message attribute name.");
        } else if (name.length() > AttributeSyntax.MAX_NAME_LENGTH) {
            throw invalid("Length of message attribute name must be less than 256 bytes.");
        } else if (odd != TextScan.NONE) {
            throw invalid(String.format(
                    "Invalid non-alphanumeric character '#x%X' was found in the message attribute name. "
                            + "Can only include alphanumeric characters, hyphens, underscores, or dots.",
                    odd));
        } else if (name.startsWith(".")) {
            throw invalid("Invalid message attribute name starting with character '.' was found.");
        } else if (name.endsWith(".")) {
            throw invalid("Invalid message attribute name ending with character '.' was found.");
        } else if (name.contains("..")) {
            throw invalid("Message attribute name can not have successive '.' character.");
        } else if (AttributeSyntax.isReserved(name) && !name.startsWith("AWS.SNS.") && !name.startsWith("AWS.MM.")) {
            throw invalid("Message attribute names starting with 'AWS.' or 'Amazon.' are reserved for use by Amazon.");
        }
    }

    private static MessageAttribute readValue(String name, String type, Params value) {
        String base = AttributeSyntax.baseType(type);
        if (base == null) {
            throw invalid(
                    name,
                    "has an invalid message attribute type, the set of supported type prefixes is Binary, Number, and String.");
        }
        String text = requireNonNullElse(value.text("StringValue"), "");
        byte[] bytes = requireNonNullElse(value.blob("BinaryValue"), new byte[0]);
        if (text.isEmpty() && bytes.length == 0) {
            throw invalid(
                    name, "must contain non-empty message attribute value for message attribute type '" + type + "'.");
        }
        boolean binary = base.equals("Binary");
        if (binary ? !text.isEmpty() : bytes.length > 0) {
            throw invalid(name, "with type '" + type + "' must use field '" + (binary ? "Binary" : "String") + "'.");
        }
        if (binary) {
            return new MessageAttribute.Binary(name, type, bytes);
        }
        int forbidden = Characters.forbidden(text);
        if (forbidden != TextScan.NONE) {
            throw invalid(name, String.format("contains the invalid character '#x%X'.", forbidden));
        }
        if (base.equals("Number") && AttributeSyntax.parseNumber(text) == null) {
            throw invalid("Could not cast message attribute '" + name + "' value to number.");
        }
        return new MessageAttribute.Text(name, type, text);
    }

    private static ApiException invalid(String name, String fault) {
        return invalid("The message attribute '" + name + "' " + fault);
    }

    private static ApiException invalid(String message) {
        return ErrorCode.PARAMETER_VALUE_INVALID.with(message);
    }
}
