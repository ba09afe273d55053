package io.belfry.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.belfry.model.Json;
import java.util.Map;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;

/** Reads AWS's JSON documents where the config file writes them as YAML. */
public final class Documents {
    /**
     * Only JSON's own literals count. YAML 1.1 would read the country NO as false and the postcode 01234 as a number.
     */
    private static final Pattern LITERAL =
            Pattern.compile("true|false|null|-?(?:0|[1-9][0-9]*+)(?:\\.[0-9]++)?(?:[eE][+-]?[0-9]{1,4})?");

    /** A limit is needed because YAML anchors can expand a small file into an endless document. */
    private static final int MAX_VALUES = 100_000;

    private int values;

    private Documents() {}

    /** Whether the text must be quoted to stay text. */
    public static boolean isLiteral(String text) {
        return LITERAL.matcher(text).matches();
    }

    /** A single value as it is written, and anything else as JSON. */
    static String text(ConfigValue value) {
        return value.node() instanceof ScalarNode
                ? value.text(text -> text)
                : Json.write(new Documents().read(value, 0));
    }

    private JsonNode read(ConfigValue value, int depth) {
        if (depth >= Json.MAX_DEPTH || ++values > MAX_VALUES) {
            throw value.error("the document is too large, or contains itself");
        }
        if (value.node() instanceof SequenceNode) {
            return Json.object().arrayNode().addAll(value.list(item -> read(item, depth + 1)));
        }
        if (value.node() instanceof MappingNode) {
            ObjectNode object = Json.object();
            value.named((name, member) -> Map.entry(name, read(member, depth + 1)))
                    .forEach(member -> object.set(member.getKey(), member.getValue()));
            return object;
        }
        if (value.isAbsent()) {
            return Json.object().nullNode();
        }
        boolean unquoted = value.node() instanceof ScalarNode scalar && scalar.isPlain();
        return value.text(text -> unquoted && isLiteral(text) ? Json.parse(text) : TextNode.valueOf(text));
    }
}
