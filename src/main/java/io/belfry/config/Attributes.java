package io.belfry.config;

import io.belfry.model.Arn;
import io.belfry.model.SetupException;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;

/** A resource's attributes under AWS's names, each with its location in the file. */
public final class Attributes {
    private final ConfigLocation resourceLocation;
    private final Map<String, String> values = new LinkedHashMap<>();
    private final Map<String, ConfigLocation> locations = new LinkedHashMap<>();

    Attributes(ConfigValue resource) {
        resourceLocation = resource.location();
    }

    Attributes(ConfigValue resource, Section keys) {
        this(resource);
        keys.get("attributes")
                .named(Map::entry)
                .forEach(given -> put(given.getKey(), given.getValue(), Documents.text(given.getValue())));
    }

    public Map<String, String> values() {
        return Collections.unmodifiableMap(values);
    }

    /** An error at the line of the first attribute that the refusal mentions, or else at the resource's line. */
    public SetupException error(String refusal) {
        return locations.keySet().stream()
                .filter(refusal::contains)
                .min(Comparator.<String>comparingInt(refusal::indexOf)
                        .thenComparing(String::length, Comparator.reverseOrder()))
                .map(locations::get)
                .orElse(resourceLocation)
                .error(refusal);
    }

    /** Sets an attribute from the config key that is its shorthand, if that config key is present. */
    void putIfGiven(String name, ConfigValue source, Function<ConfigValue, String> reader) {
        if (!source.isAbsent()) {
            put(name, source, reader.apply(source));
        }
    }

    void putDefault(String name, String text) {
        values.putIfAbsent(name, text);
    }

    /**
     * Removes the FIFO attribute after checking it against the name, which alone decides whether a queue or topic is
     * FIFO.
     */
    void takeFifoFlag(String name, Arn resource) {
        String flag = values.remove(name);
        if (flag != null && !flag.equalsIgnoreCase(Boolean.toString(resource.isFifo()))) {
            throw error(name + " must be true exactly when the name ends with .fifo");
        }
    }

    private void put(String name, ConfigValue source, String text) {
        if (values.put(name, text) != null) {
            throw source.error("this sets " + name + ", which is also under attributes");
        }
        locations.put(name, source.location());
    }
}
