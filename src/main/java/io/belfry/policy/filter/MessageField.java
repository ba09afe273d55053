package io.belfry.policy.filter;

import io.belfry.model.MessageAttribute;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The values and nested fields that a message has under one name. The elements of an array share their fields, so the
 * tree grows with the size of the message and not with the combinations of its elements.
 */
final class MessageField {
    record Leaf(JsonScalar value, BodyLocation location) {}

    private static final MessageField MISSING = new MessageField();

    // Both start immutable, as most fields have either one value or a few children.
    private Map<String, MessageField> children = Map.of();
    private List<Leaf> leaves = List.of();
    private boolean inArrayOfObjects;
    private MessageAttribute.@Nullable Text unread;
    private @Nullable String invalidText;

    Map<String, MessageField> children() {
        return children;
    }

    /** The field at the end of the path: an empty one if the message has none. */
    MessageField find(List<String> path) {
        MessageField field = this;
        for (int i = 0; i < path.size(); i++) {
            field = field.children.getOrDefault(path.get(i), MISSING);
        }
        return field;
    }

    List<Leaf> leaves() {
        readAttribute();
        return leaves;
    }

    /** The text of an attribute whose value is not valid for its type, or null. */
    @Nullable
    String invalidText() {
        readAttribute();
        return invalidText;
    }

    boolean wasFoundInvalid() {
        return invalidText != null;
    }

    boolean inArrayOfObjects() {
        return inArrayOfObjects;
    }

    MessageField childOrNew(String name) {
        MessageField child = children.get(name);
        if (child != null) {
            return child;
        }
        child = new MessageField();
        if (children.isEmpty()) {
            children = Map.of(name, child);
            return child;
        }
        if (children.size() == 1) {
            children = new HashMap<>(children);
        }
        children.put(name, child);
        return child;
    }

    void add(JsonScalar value, BodyLocation location) {
        inArrayOfObjects |= location != BodyLocation.TOP;
        Leaf leaf = new Leaf(value, location);
        if (leaves.isEmpty()) {
            leaves = List.of(leaf);
            return;
        }
        if (leaves.size() == 1) {
            leaves = new ArrayList<>(leaves);
        }
        leaves.add(leaf);
    }

    void readWhenAsked(MessageAttribute.Text attribute) {
        unread = attribute;
    }

    private void readAttribute() {
        MessageAttribute.Text attribute = unread;
        if (attribute == null) {
            return;
        }
        unread = null;
        if (!FieldReader.readAttribute(attribute, this)) {
            leaves = List.of();
            invalidText = attribute.value();
        }
    }
}
