package io.belfry.common.wire;

import java.util.Collection;
import java.util.List;
import java.util.function.BiConsumer;

/** The layout of JSON and CBOR, where lists are arrays and maps are objects. */
enum JsonLayout implements CollectionLayout {
    INSTANCE;

    @Override
    public Collection<ParamNode> items(ParamNode struct, ListField field) {
        ParamNode list = struct.child(field.name());
        if (list == null || list.isEmpty()) {
            return List.of();
        }
        if (!list.isArray()) {
            throw list.mustBe("a list");
        }
        return list.children();
    }

    @Override
    public void forEachPair(ParamNode struct, MapField field, BiConsumer<String, ParamNode> action) {
        ParamNode map = struct.child(field.name());
        if (map == null) {
            return;
        }
        if (!map.hasNamedMembers()) {
            throw map.mustBe("a map");
        }
        for (ParamNode value : map.children()) {
            action.accept(value.name(), value);
        }
    }
}
