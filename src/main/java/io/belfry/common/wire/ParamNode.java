package io.belfry.common.wire;

import io.belfry.model.ApiException;
import io.belfry.model.ErrorCode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One parameter of a parsed request: text, named children or, in Query, both. List items are named by number. */
final class ParamNode {
    /** Up to this many children, a linear search is quicker than a map. */
    private static final int FEW = 12;

    private final @Nullable ParamNode parent;
    private final String name;
    private @Nullable String text;
    private @Nullable List<ParamNode> children;
    private @Nullable Map<String, Integer> indexByName;
    private boolean array;

    private ParamNode(@Nullable ParamNode parent, String name) {
        this.parent = parent;
        this.name = name;
    }

    static ParamNode root() {
        return new ParamNode(null, "");
    }

    /** Adds a child, replacing any that has the same name. */
    ParamNode add(String childName) {
        ParamNode child = new ParamNode(this, childName);
        if (children == null) {
            children = new ArrayList<>();
        }
        int index = array ? -1 : indexOf(childName);
        if (index >= 0) {
            children.set(index, child);
            return child;
        }
        children.add(child);
        if (!array && children.size() > FEW) {
            if (indexByName == null) {
                indexByName = new HashMap<>();
            }
            for (int i = indexByName.size(); i < children.size(); i++) {
                indexByName.put(children.get(i).name, i);
            }
        }
        return child;
    }

    @Nullable
    ParamNode child(String childName) {
        int index = indexOf(childName);
        return index < 0 ? null : children().get(index);
    }

    List<ParamNode> children() {
        return children == null ? List.of() : children;
    }

    int descendants() {
        int count = 0;
        for (int i = 0; children != null && i < children.size(); i++) {
            count += 1 + children.get(i).descendants();
        }
        return count;
    }

    private int indexOf(String childName) {
        if (indexByName != null) {
            return indexByName.getOrDefault(childName, -1);
        }
        for (int i = 0; children != null && i < children.size(); i++) {
            if (children.get(i).name.equals(childName)) {
                return i;
            }
        }
        return -1;
    }

    String name() {
        return name;
    }

    @Nullable
    String text() {
        return text;
    }

    void setText(String value) {
        text = value;
    }

    boolean hasContent() {
        return text != null && !text.isEmpty();
    }

    /** Whether JSON wrote it in square brackets. */
    boolean isArray() {
        return array;
    }

    void markAsArray() {
        array = true;
    }

    /**
     * An empty node is accepted as a list, a map or a structure, because some languages cannot tell the empty ones
     * apart.
     */
    boolean isEmpty() {
        return children == null && !hasContent();
    }

    /** Whether it can be read as a structure or as JSON's map. */
    boolean hasNamedMembers() {
        return isEmpty() || (children != null && !array);
    }

    /** The dotted name, for error messages. */
    String path() {
        String own = WireLimits.echo(name);
        return parent == null || parent.parent == null ? own : parent.path() + "." + own;
    }

    ApiException mustBe(String expected) {
        String value = text == null ? "The value" : "Value " + WireLimits.echo(text);
        return ErrorCode.INVALID_PARAMETER_VALUE.with(
                value + " for parameter " + path() + " is invalid. Reason: Must be " + expected + ".");
    }
}
