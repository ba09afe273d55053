package io.belfry.cluster;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.DatabindContext;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.jsontype.impl.TypeIdResolverBase;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.function.IntSupplier;
import java.util.stream.Collectors;

/**
 * The names by which records travel where an interface is expected, as every call does. They are listed in a file, so
 * that renaming or moving a class changes nothing on the wire.
 */
final class WireNames extends TypeIdResolverBase {
    static final String FILE = "io/belfry/cluster/wire-names.properties";

    private static final long serialVersionUID = 1;

    private final Map<String, String> classesByName;
    private final Map<String, String> namesByClass = new HashMap<>();
    private final transient IntSupplier version;

    /** @param version gives the cluster's, which a record must not be newer than */
    WireNames(Map<String, String> classesByName, IntSupplier version) {
        this.classesByName = classesByName;
        this.version = version;
        classesByName.forEach((name, className) -> namesByClass.put(className, name));
    }

    /** Java's name of each class, by the name that it travels under. */
    static Map<String, String> load() {
        Properties listed = new Properties();
        try (InputStream in = requireNonNull(WireNames.class.getResourceAsStream("/" + FILE))) {
            listed.load(in);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return listed.stringPropertyNames().stream().collect(Collectors.toMap(name -> name, listed::getProperty));
    }

    @Override
    public String idFromValue(Object value) {
        return idFromValueAndType(value, value.getClass());
    }

    @Override
    public String idFromValueAndType(Object value, Class<?> type) {
        String name = namesByClass.get(type.getName());
        if (name == null) {
            throw new IllegalStateException(
                    type.getName() + " has no name in " + FILE + ". WireSchemaTest says how to give it one.");
        }
        NewerParts.requireSendable(NewerParts.since(type), version.getAsInt());
        return name;
    }

    @Override
    public JavaType typeFromId(DatabindContext context, String name) throws IOException {
        String className = classesByName.get(name);
        if (className == null) {
            throw new IOException("Nothing is named " + name + " in " + FILE + ".");
        }
        try {
            return context.constructType(Class.forName(className));
        } catch (ClassNotFoundException e) {
            throw new IOException(FILE + " lists a class that does not exist.", e);
        }
    }

    @Override
    public JsonTypeInfo.Id getMechanism() {
        return JsonTypeInfo.Id.CUSTOM;
    }
}
