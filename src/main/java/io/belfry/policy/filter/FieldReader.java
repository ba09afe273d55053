package io.belfry.policy.filter;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.belfry.model.Json;
import io.belfry.model.MessageAttribute;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Turns bodies and attributes into fields, in one pass. */
final class FieldReader {
    private FieldReader() {}

    /** Null unless the body is one JSON object. */
    static @Nullable MessageField readBody(byte[] utf8) {
        MessageField root = new MessageField();
        try (JsonParser parser = Json.FACTORY.createParser(utf8)) {
            return readWhole(parser, JsonToken.START_OBJECT, root) ? root : null;
        } catch (IOException notJson) {
            return null;
        }
    }

    /** False if the attribute's text does not fit its type. */
    static boolean readAttribute(MessageAttribute.Text attribute, MessageField into) {
        String type = attribute.dataType();
        if (type.equals("String.Array") || type.equals("Number.Array")) {
            return readArrayAttribute(attribute.value(), into);
        }
        if (attribute.isNumber()) {
            return readNumberAttribute(attribute.value(), into);
        }
        into.add(new JsonScalar.Text(attribute.value()), BodyLocation.TOP);
        return true;
    }

    /** Finds or creates the named field. A dot separates levels, so "a.b" is the same field as "b" inside "a". */
    private static MessageField descend(MessageField from, String name) {
        MessageField field = from;
        int start = 0;
        for (int dot = name.indexOf('.'); dot >= 0; dot = name.indexOf('.', start)) {
            field = field.childOrNew(name.substring(start, dot));
            start = dot + 1;
        }
        return field.childOrNew(name.substring(start));
    }

    private static boolean readArrayAttribute(String text, MessageField into) {
        try (JsonParser parser = Json.FACTORY.createParser(text)) {
            return readWhole(parser, JsonToken.START_ARRAY, into);
        } catch (IOException notJson) {
            return false;
        }
    }

    private static boolean readNumberAttribute(String text, MessageField into) {
        try {
            double number = Double.parseDouble(text);
            into.add(new JsonScalar.Numeric(number), BodyLocation.TOP);
            return Double.isFinite(number);
        } catch (NumberFormatException notANumber) {
            return false;
        }
    }

    private static boolean readWhole(JsonParser parser, JsonToken opening, MessageField into) throws IOException {
        if (parser.nextToken() != opening) {
            return false;
        }
        read(parser, into, BodyLocation.TOP, null);
        return parser.nextToken() == null;
    }

    /** The parser's limit on nesting bounds the recursion. Arrays directly within an array count as part of it. */
    private static void read(JsonParser parser, MessageField field, BodyLocation location, @Nullable BodyLocation array)
            throws IOException {
        switch (parser.currentToken()) {
            case START_OBJECT -> {
                BodyLocation inner = array == null ? location : new BodyLocation(array, false);
                for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                    parser.nextToken();
                    read(parser, descend(field, name), inner, null);
                }
            }
            case START_ARRAY -> {
                BodyLocation outermost = array == null ? new BodyLocation(location, true) : array;
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    read(parser, field, location, outermost);
                }
            }
            case VALUE_STRING -> field.add(new JsonScalar.Text(parser.getText()), location);
            case VALUE_TRUE -> field.add(JsonScalar.Literal.TRUE, location);
            case VALUE_FALSE -> field.add(JsonScalar.Literal.FALSE, location);
            case VALUE_NULL -> field.add(JsonScalar.Literal.NULL, location);
            default -> field.add(new JsonScalar.Numeric(parser.getDoubleValue()), location);
        }
    }
}
