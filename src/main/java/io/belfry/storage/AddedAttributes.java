package io.belfry.storage;

import io.belfry.model.AttributeChanges;
import java.util.Collection;
import java.util.Map;

/**
 * The attributes that came after the first format. Settings are stored as text under their attributes' names, and a release
 * cannot load a name that it does not know. So a cluster refuses a new name until all its nodes know it.
 */
public final class AddedAttributes {
    /** An entry reads {@code new Name(Resource.TOPIC, "Belfry.Colour"), 3}, with the format version that introduces it. */
    static final AddedAttributes DECLARED = new AddedAttributes(Map.of());

    private final Map<Name, Integer> versions;

    public enum Resource {
        QUEUE,
        TOPIC,
        SUBSCRIPTION,
        PLATFORM_APPLICATION,
        SMS_ACCOUNT
    }

    record Name(Resource resource, String attribute) {}

    AddedAttributes(Map<Name, Integer> versions) {
        this.versions = versions;
    }

    /** Starts to parse settings that will be stored. In a shard's turn, it refuses those that may not be written yet. */
    public static AttributeChanges parse(Resource resource, Map<String, String> attributes) {
        DECLARED.requireWritable(resource, attributes);
        return new AttributeChanges(attributes);
    }

    int since(Resource resource, String name) {
        return versions.getOrDefault(new Name(resource, name), Format.FIRST);
    }

    Collection<Integer> versions() {
        return versions.values();
    }

    void requireWritable(Resource resource, Map<String, String> attributes) {
        WritableFormat format = WritableFormat.enforced();
        if (format != null) {
            attributes.keySet().forEach(name -> format.require(() -> since(resource, name), "The attribute " + name));
        }
    }
}
