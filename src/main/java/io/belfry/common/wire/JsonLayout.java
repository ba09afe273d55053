package io.belfry.common.wire;

import java.util.Collection;
import java.util.List;
import java.util.function.BiConsumer;

/** The layout of JSON and CBOR, where lists are arrays and maps are objects. */
enum JsonLayout implements Layout {
    INSTANCE;

    @Override
    public Collection<Node> items(Node struct, ListField field) {
        Node list = struct.child(field.name());
        if (list == null || list.isEmpty()) {
            return List.of();
        }
        if (!list.isArray()) {
            throw list.mustBe("a list");
        }
        return list.children();
    }

    @Override
    public void forEachPair(Node struct, MapField field, BiConsumer<String, Node> action) {
        Node map = struct.child(field.name());
        if (map == null) {
            return;
        }
        if (!map.hasNamedMembers()) {
            throw map.mustBe("a map");
        }
        for (Node value : map.children()) {
            action.accept(value.name(), value);
        }
    }
}
