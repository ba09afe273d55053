package io.belfry.cli.client;

import com.fasterxml.jackson.databind.JsonNode;
import io.belfry.config.Documents;
import java.io.StringWriter;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.DumperOptions.FlowStyle;
import org.yaml.snakeyaml.DumperOptions.ScalarStyle;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeId;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.resolver.Resolver;

/** Writes a JSON tree as YAML that the config file reads back as the same tree, in ASCII, whatever the terminal's encoding. */
public final class YamlWriter {
    private static final Resolver TAGS = new Resolver();

    private YamlWriter() {}

    public static String write(JsonNode tree) {
        DumperOptions options = new DumperOptions();
        options.setSplitLines(false);
        options.setAllowUnicode(false);
        options.setIndicatorIndent(2);
        options.setIndentWithIndicator(true);
        StringWriter text = new StringWriter();
        new Yaml(options).serialize(nodeOf(tree), text);
        return text.toString();
    }

    private static Node nodeOf(JsonNode tree) {
        if (tree.isObject()) {
            return new MappingNode(
                    Tag.MAP,
                    tree.propertyStream()
                            .map(member -> new NodeTuple(text(member.getKey()), nodeOf(member.getValue())))
                            .toList(),
                    FlowStyle.BLOCK);
        }
        if (tree.isArray()) {
            boolean flat = tree.valueStream().allMatch(JsonNode::isValueNode);
            return new SequenceNode(
                    Tag.SEQ,
                    tree.valueStream().map(YamlWriter::nodeOf).toList(),
                    flat ? FlowStyle.FLOW : FlowStyle.BLOCK);
        }
        return tree.isTextual()
                ? text(tree.asText())
                : new ScalarNode(
                        TAGS.resolve(NodeId.scalar, tree.asText(), true), tree.asText(), null, null, ScalarStyle.PLAIN);
    }

    private static Node text(String text) {
        boolean quoted = Documents.isLiteral(text) || !text.matches("[ -~]*+");
        return new ScalarNode(Tag.STR, text, null, null, quoted ? ScalarStyle.DOUBLE_QUOTED : ScalarStyle.PLAIN);
    }
}
