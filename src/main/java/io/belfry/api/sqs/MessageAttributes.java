package io.belfry.api.sqs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.belfry.api.AttributeSyntax;
import io.belfry.broker.queue.QueueLimits;
import io.belfry.common.wire.MapField;
import io.belfry.common.wire.Output;
import io.belfry.common.wire.Params;
import io.belfry.model.ApiException;
import io.belfry.model.Characters;
import io.belfry.model.Content;
import io.belfry.model.Digests;
import io.belfry.model.ErrorCode;
import io.belfry.model.MessageAttribute;
import io.belfry.model.TextScan;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** SQS's message attributes: reading, checking, choosing, digesting and writing them. */
final class MessageAttributes {
    static final MapField USER = MapField.flat("MessageAttributes", "MessageAttribute", "Name", "Value");
    static final MapField SYSTEM = MapField.flat("MessageSystemAttributes", "MessageSystemAttribute", "Name", "Value");

    static final String TRACE_HEADER = "AWSTraceHeader";
    private static final int MAX_TRACE_HEADER_BYTES = 1024;

    private MessageAttributes() {}

    /** Reads attributes without validating them, because a batch's size limit counts its invalid entries too. */
    static List<MessageAttribute> read(Params params, MapField field) {
        Map<String, Params> given = params.structMap(field);
        if (given.isEmpty()) {
            return List.of();
        }
        List<MessageAttribute> attributes = new ArrayList<>(given.size());
        given.forEach((name, value) -> attributes.add(read(name, value)));
        return attributes;
    }

    /** A value in the wrong field for its type is still read, so that validation can report the mismatch. */
    private static MessageAttribute read(String name, Params value) {
        String type = requireNonNullElse(value.text("DataType"), "");
        String text = requireNonNullElse(value.text("StringValue"), "");
        byte[] bytes = text.isEmpty() || type.startsWith("Binary") ? value.blob("BinaryValue") : null;
        return bytes == null || bytes.length == 0
                ? new MessageAttribute.Text(name, type, text)
                : new MessageAttribute.Binary(name, type, bytes);
    }

    static void check(List<MessageAttribute> attributes) {
        if (attributes.size() > QueueLimits.MAX_ATTRIBUTES) {
            throw invalid("Number of message attributes [" + attributes.size() + "] exceeds the allowed maximum [10].");
        }
        for (MessageAttribute attribute : attributes) {
            checkName(attribute.name());
            checkValue(attribute, "Message (user) attribute");
        }
    }

    static void checkSystem(List<MessageAttribute> attributes) {
        for (MessageAttribute attribute : attributes) {
            if (!attribute.name().equals(TRACE_HEADER)) {
                throw invalid("Message system attribute name '" + attribute.name() + "' is invalid. The only one is "
                        + TRACE_HEADER + ".");
            }
            if (attribute.bytes().length > MAX_TRACE_HEADER_BYTES) {
                throw invalid(TRACE_HEADER + " must be at most " + MAX_TRACE_HEADER_BYTES + " bytes.");
            }
            checkValue(attribute, "Message system attribute");
        }
    }

    /**
     * The trace header, or null. Like AWS, this accepts a header without a root trace id and leaves it off the message.
     */
    static @Nullable String traceHeader(List<MessageAttribute> system) {
        return !system.isEmpty()
                        && system.get(0) instanceof MessageAttribute.Text given
                        && given.value().contains("Root=")
                ? given.value()
                : null;
    }

    private static void checkName(String name) {
        int odd = AttributeSyntax.oddCharacter(name);
        if (name.isEmpty()) {
            throw invalid("The request must contain non-empty message (user) attribute names.");
        } else if (name.length() > AttributeSyntax.MAX_NAME_LENGTH) {
            throw invalid("Message (user) attribute name must be shorter than 256 bytes.");
        } else if (odd != TextScan.NONE) {
            throw invalid(String.format(
                    "Message (user) attribute name contains invalid non-alphanumeric character '#x%X'. "
                            + "You can use only alphanumeric characters, hyphens (-), underscores (_), or periods (.).",
                    odd));
        } else if (AttributeSyntax.isReserved(name)) {
            throw invalid(
                    "You can't use message attribute names beginning with 'AWS.' or 'Amazon'. These strings are reserved for internal use.");
        } else if (name.startsWith(".")) {
            throw invalid("Message (user) attribute name must not begin with character '.'.");
        } else if (name.endsWith(".")) {
            throw invalid("Message (user) attribute name must not end with character '.'.");
        } else if (name.contains("..")) {
            throw invalid("Message (user) attribute name must not have successive '.' characters.");
        }
    }

    /** @param kind what error messages call the attribute */
    private static void checkValue(MessageAttribute attribute, String kind) {
        String name = attribute.name();
        if (attribute.dataType().length() > AttributeSyntax.MAX_NAME_LENGTH) {
            throw invalid(kind + " type must be shorter than 256 bytes.");
        }
        String base = AttributeSyntax.baseType(attribute.dataType());
        if (base == null) {
            throw invalid("The type of message (user) attribute '" + name
                    + "' is invalid. You must use only the following supported type prefixes: Binary, Number, String.");
        }
        if (attribute instanceof MessageAttribute.Text text && text.value().isEmpty()) {
            throw invalid(kind + " '" + name + "' must contain a non-empty value of type '" + base + "'.");
        }
        boolean binary = base.equals("Binary");
        if (binary != attribute instanceof MessageAttribute.Binary) {
            throw invalid(kind + " '" + name + "' with type '" + attribute.dataType() + "' must use field '"
                    + (binary ? "Binary" : "String") + "'.");
        }
        if (!(attribute instanceof MessageAttribute.Text text)) {
            return;
        }
        int forbidden = Characters.forbidden(text.value());
        if (forbidden != TextScan.NONE) {
            throw invalid(
                    String.format("%s '%s' contains the invalid binary character '#x%X'.", kind, name, forbidden));
        }
        if (attribute.isNumber()) {
            BigDecimal number = AttributeSyntax.parseNumber(text.value());
            if (number == null) {
                throw invalid("Can't cast the value of message (user) attribute '" + name + "' to a number.");
            }
            if (number.precision() > AttributeSyntax.MAX_NUMBER_PRECISION) {
                throw invalid(kind + " '" + name + "' number value [" + text.value()
                        + "] must contain fewer than 38 precision digits.");
            }
        }
    }

    /** The attributes that a receive asks for, with numbers in their shortest form. */
    static List<MessageAttribute> select(List<MessageAttribute> attributes, List<String> patterns) {
        if (attributes.isEmpty() || patterns.isEmpty()) {
            return List.of();
        }
        List<MessageAttribute> selected = new ArrayList<>(attributes.size());
        for (MessageAttribute attribute : attributes) {
            if (isSelected(attribute.name(), patterns)) {
                selected.add(normalised(attribute));
            }
        }
        return selected;
    }

    private static boolean isSelected(String name, List<String> patterns) {
        for (String pattern : patterns) {
            if (pattern.equals("All")
                    || pattern.equals("*")
                    || pattern.equals(name)
                    || (pattern.endsWith(".*") && name.regionMatches(0, pattern, 0, pattern.length() - 2))) {
                return true;
            }
        }
        return false;
    }

    private static MessageAttribute normalised(MessageAttribute attribute) {
        if (attribute.isNumber() && attribute instanceof MessageAttribute.Text text) {
            return new MessageAttribute.Text(
                    text.name(),
                    text.dataType(),
                    requireNonNull(AttributeSyntax.parseNumber(text.value())).toPlainString());
        }
        return attribute;
    }

    /** The digest that SDKs check; null for no attributes. */
    static @Nullable String md5(List<MessageAttribute> attributes) {
        if (attributes.isEmpty()) {
            return null;
        }
        List<MessageAttribute> sorted = new ArrayList<>(attributes);
        sorted.sort(Comparator.comparing(MessageAttribute::name));
        // Each attribute adds three lengths and a type byte.
        ByteBuffer encoded = ByteBuffer.allocate(Content.sizeOf(sorted) + sorted.size() * (3 * Integer.BYTES + 1));
        for (MessageAttribute attribute : sorted) {
            putSized(encoded, attribute.name().getBytes(UTF_8));
            putSized(encoded, attribute.dataType().getBytes(UTF_8));
            encoded.put((byte) (attribute instanceof MessageAttribute.Binary ? 2 : 1));
            putSized(encoded, attribute.bytes());
        }
        return Digests.md5Hex(encoded.array());
    }

    private static void putSized(ByteBuffer to, byte[] bytes) {
        to.putInt(bytes.length).put(bytes);
    }

    static void write(Output out, List<MessageAttribute> attributes) {
        if (attributes.isEmpty()) {
            return;
        }
        Map<String, MessageAttribute> byName = new LinkedHashMap<>();
        attributes.forEach(attribute -> byName.put(attribute.name(), attribute));
        out.text("MD5OfMessageAttributes", md5(attributes));
        out.structMap(USER, byName, (value, attribute) -> {
            if (attribute instanceof MessageAttribute.Text text) {
                value.text("StringValue", text.value());
            } else {
                value.blob("BinaryValue", attribute.bytes());
            }
            value.text("DataType", attribute.dataType());
        });
    }

    private static ApiException invalid(String message) {
        return ErrorCode.INVALID_PARAMETER_VALUE.with(message);
    }
}
