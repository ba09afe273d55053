package io.belfry.common.wire;

import io.belfry.model.ErrorCode;
import org.jspecify.annotations.Nullable;

/** Turns form parameters into nodes, one for each part of a dotted name. */
final class QueryReader {
    private final ParamNode root = ParamNode.root();
    private int nodes;

    private QueryReader() {}

    static ParamNode read(@Nullable String rawQuery, byte[] formBody) {
        QueryReader reader = new QueryReader();
        FormFields.forEachInQuery(rawQuery, reader::add);
        FormFields.forEach(formBody, reader::add);
        return reader.root;
    }

    private void add(String name, String value) {
        ParamNode node = nodeAt(name);
        String earlier = node.text();
        if (earlier != null && !earlier.equals(value)) {
            throw ErrorCode.MALFORMED_QUERY_STRING.with(
                    "The parameter " + node.path() + " is given twice, with different values.");
        }
        node.setText(value);
    }

    private ParamNode nodeAt(String dottedName) {
        ParamNode node = root;
        int start = 0;
        for (int depth = 1; depth <= WireLimits.MAX_NAME_DEPTH; depth++) {
            int dot = dottedName.indexOf('.', start);
            if (dot < 0) {
                return childOf(node, dottedName.substring(start));
            }
            node = childOf(node, dottedName.substring(start, dot));
            start = dot + 1;
        }
        throw ErrorCode.MALFORMED_QUERY_STRING.with("The name of the parameter " + WireLimits.echo(dottedName)
                + " has more than " + WireLimits.MAX_NAME_DEPTH + " parts.");
    }

    private ParamNode childOf(ParamNode parent, String name) {
        ParamNode child = parent.child(name);
        if (child != null) {
            return child;
        }
        if (++nodes > WireLimits.MAX_PARAMETERS) {
            throw WireLimits.tooManyParameters();
        }
        return parent.add(name);
    }
}
