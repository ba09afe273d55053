package io.belfry.common.wire;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import io.belfry.model.ApiException;
import io.belfry.model.ErrorCode;
import java.io.IOException;
import java.util.Base64;

/** Turns a body of JSON or CBOR into nodes. The parser's limit on nesting bounds the recursion. */
final class JsonReader {
    private final JsonParser parser;
    private int values;

    private JsonReader(JsonParser parser) {
        this.parser = parser;
    }

    static ParamNode read(JsonFactory format, byte[] body) {
        try (JsonParser parser = format.createParser(body)) {
            return new JsonReader(parser).readDocument(format.getFormatName());
        } catch (JsonProcessingException e) {
            throw malformed(format.getFormatName(), e.getOriginalMessage());
        } catch (IOException e) {
            // Reading from memory fails in no other way.
            throw malformed(format.getFormatName(), "it is not UTF-8.");
        }
    }

    private ParamNode readDocument(String format) throws IOException {
        ParamNode root = ParamNode.root();
        JsonToken first = parser.nextToken();
        if (first == null) {
            return root;
        }
        if (first != JsonToken.START_OBJECT) {
            throw malformed(format, "it does not start with '{'.");
        }
        readMembers(root);
        if (parser.nextToken() != null) {
            throw malformed(format, "more follows the closing '}'.");
        }
        return root;
    }

    private void readMembers(ParamNode object) throws IOException {
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            readValue(object, name, parser.nextToken());
        }
    }

    private void readItems(ParamNode array) throws IOException {
        array.markAsArray();
        int number = 1;
        for (JsonToken token = parser.nextToken(); token != JsonToken.END_ARRAY; token = parser.nextToken()) {
            readValue(array, Integer.toString(number++), token);
        }
    }

    private void readValue(ParamNode parent, String name, JsonToken token) throws IOException {
        if (++values > WireLimits.MAX_PARAMETERS) {
            throw WireLimits.tooManyParameters();
        }
        switch (token) {
            case VALUE_NULL -> {}
            case START_OBJECT -> readMembers(parent.add(name));
            case START_ARRAY -> readItems(parent.add(name));
            case VALUE_NUMBER_FLOAT -> parent.add(name).setText(fractionText());
            case VALUE_EMBEDDED_OBJECT ->
                parent.add(name).setText(Base64.getEncoder().encodeToString(parser.getBinaryValue()));
            default -> parent.add(name).setText(parser.getText());
        }
    }

    /** CBOR may encode a double as a float. The float's own text would parse to a different double. */
    private String fractionText() throws IOException {
        return parser.getNumberTypeFP() == JsonParser.NumberTypeFP.FLOAT32
                ? Double.toString(parser.getDoubleValue())
                : parser.getText();
    }

    private static ApiException malformed(String format, String reason) {
        return ErrorCode.MALFORMED_INPUT.with(
                "The request body is not a valid " + format + " object: " + WireLimits.echo(reason));
    }
}
