package io.belfry.common.wire;

import io.belfry.common.model.ApiException;
import io.belfry.common.model.ErrorCode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One parameter of a parsed request: text, named children or, in Query, both. List items are named by number. */
final class Node {
    /** Among this many children, a search is quicker than a map. */
    private static final int FEW = 12;

    private final @Nullable Node parent;
    private final String name;
    private @Nullable String text;
    private @Nullable List<Node> children;
    private @Nullable Map<String, Integer> places;
    private boolean array;

    private Node(@Nullable Node parent, String name) {
        this.parent = parent;
        this.name = name;
    }

    static Node root() {
        return new Node(null, "");
    }

    /** Adds a child, in place of any of that name. */
    Node add(String childName) {
        Node child = new Node(this, childName);
        if (children == null) {
            children = new ArrayList<>();
        }
        int place = array ? -1 : placeOf(childName);
        if (place >= 0) {
            children.set(place, child);
            return child;
        }
        children.add(child);
        if (!array && children.size() > FEW) {
            if (places == null) {
                places = new HashMap<>();
            }
            for (int i = places.size(); i < children.size(); i++) {
                places.put(children.get(i).name, i);
            }
        }
        return child;
    }

    @Nullable
    Node child(String childName) {
        int place = placeOf(childName);
        return place < 0 ? null : children().get(place);
    }

    List<Node> children() {
        return children == null ? List.of() : children;
    }

    int descendants() {
        int count = 0;
        for (int i = 0; children != null && i < children.size(); i++) {
            count += 1 + children.get(i).descendants();
        }
        return count;
    }

    private int placeOf(String childName) {
        if (places != null) {
            return places.getOrDefault(childName, -1);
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

    /** Nothing inside: that fits a list, a map and a structure alike, as some languages cannot tell them apart. */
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
