package io.belfry.common.wire;

import java.util.Collection;
import java.util.function.BiConsumer;

/** Where a protocol puts the contents of a structure's lists and maps. */
interface Layout {
    Collection<Node> items(Node struct, ListField field);

    /** Passes each key and its value, in order. */
    void forEachPair(Node struct, MapField field, BiConsumer<String, Node> action);
}
