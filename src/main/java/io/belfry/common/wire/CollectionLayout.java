package io.belfry.common.wire;

import java.util.Collection;
import java.util.function.BiConsumer;

/** Where a protocol puts the contents of a structure's lists and maps. */
interface CollectionLayout {
    Collection<ParamNode> items(ParamNode struct, ListField field);

    /** Passes each key and its value, in order. */
    void forEachPair(ParamNode struct, MapField field, BiConsumer<String, ParamNode> action);
}
