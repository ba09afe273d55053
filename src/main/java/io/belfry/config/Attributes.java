package io.belfry.config;

import io.belfry.common.model.Arn;
import io.belfry.common.model.SetupException;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;

/** A resource's attributes under AWS's names, each with its place in the file. */
public final class Attributes {
    private final ConfigLocation whole;
    private final Map<String, String> values = new LinkedHashMap<>();
    private final Map<String, ConfigLocation> places = new LinkedHashMap<>();

    Attributes(ConfigValue resource) {
        whole = resource.place();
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

    /** Names the line of the attribute that the refusal speaks of first, or else the resource's. */
    public SetupException error(String refusal) {
        return places.keySet().stream()
                .filter(refusal::contains)
                .min(Comparator.<String>comparingInt(refusal::indexOf)
                        .thenComparing(String::length, Comparator.reverseOrder()))
                .map(places::get)
                .orElse(whole)
                .error(refusal);
    }

    /** For a key that is short for an attribute. It does nothing if the key is left out. */
    void putIfGiven(String name, ConfigValue source, Function<ConfigValue, String> reader) {
        if (!source.isAbsent()) {
            put(name, source, reader.apply(source));
        }
    }

    void putDefault(String name, String text) {
        values.putIfAbsent(name, text);
    }

    /** The name says whether a queue or topic is FIFO, so the attribute that AWS wants for it only has to agree. */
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
        places.put(name, source.place());
    }
}
