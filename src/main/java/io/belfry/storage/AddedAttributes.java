package io.belfry.storage;

import io.belfry.common.model.AttributeChanges;
import java.util.Map;

/**
 * The attributes that came after the first format. Settings are stored as text under their attributes' names, and a release
 * cannot load a name that it does not know. So a cluster refuses a new name until all its nodes know it.
 */
public final class AddedAttributes {
    /** Each name, with the format version that introduces it. */
    static final AddedAttributes DECLARED = new AddedAttributes(Map.of());

    private final Map<String, Integer> versions;

    AddedAttributes(Map<String, Integer> versions) {
        this.versions = versions;
    }

    /** Starts to parse settings that will be stored. In a shard's turn, it refuses those that may not be written yet. */
    public static AttributeChanges parse(Map<String, String> attributes) {
        DECLARED.requireWritable(attributes);
        return new AttributeChanges(attributes);
    }

    int since(String name) {
        return versions.getOrDefault(name, Format.FIRST);
    }

    void requireWritable(Map<String, String> attributes) {
        WritableFormat format = WritableFormat.enforced();
        if (format != null) {
            attributes.keySet().forEach(name -> format.require(() -> since(name), "The attribute " + name));
        }
    }
}
