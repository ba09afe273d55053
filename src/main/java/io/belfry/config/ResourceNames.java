package io.belfry.config;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.belfry.model.Arn;
import io.belfry.model.Caller;
import io.belfry.model.InvalidDocumentException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The resources of one kind that the config file declares. It resolves references to them. */
final class ResourceNames {
    private final ResourceKind kind;
    private final ConfigValue section;
    private final Map<String, Arn> byKey = new HashMap<>();
    private final Map<String, List<Arn>> byName = new HashMap<>();

    private final Map<String, String> byFoldedName = new HashMap<>();

    /** Resources that are referred to but not declared, each with its first reference. */
    private final Map<Arn, ConfigValue> undeclared = new LinkedHashMap<>();

    interface Reader<T> {
        T read(Arn arn, ConfigValue resource, Section keys);
    }

    /** Collects all the names first, so that a reference may come before the declaration. */
    ResourceNames(ResourceKind kind, ConfigValue section) {
        this.kind = kind;
        this.section = section;
        section.named(Map::entry).forEach(entry -> declare(entry.getKey(), entry.getValue()));
    }

    private void declare(String key, ConfigValue resource) {
        Arn arn = resource.section(keys -> {
            keys.names().forEach(keys::get);
            String region = keys.get("region").optional(ResourceKind::region);
            String account = keys.get("account").optional(ResourceKind::account);
            if (key.startsWith("arn:") && (region != null || account != null)) {
                throw resource.error("an ARN already has its region and account");
            }
            try {
                return kind.arnOf(
                        key,
                        requireNonNullElse(region, Caller.DEFAULT_REGION),
                        requireNonNullElse(account, Caller.DEFAULT_ACCOUNT));
            } catch (InvalidDocumentException e) {
                throw resource.error(e.getMessage());
            }
        });
        List<Arn> namesakes = byName.computeIfAbsent(kind.nameOf(arn), name -> new ArrayList<>());
        if (namesakes.contains(arn)) {
            throw resource.error(arn + " is declared twice");
        }
        namesakes.add(arn);
        byKey.put(key, arn);
        byFoldedName.put(kind.nameOf(arn).toLowerCase(Locale.ROOT), kind.nameOf(arn));
    }

    <T> List<T> read(Reader<T> reader) {
        return section.named((key, resource) -> resource.section(keys -> {
            List.of("region", "account").forEach(keys::get);
            return reader.read(requireNonNull(byKey.get(key)), resource, keys);
        }));
    }

    /**
     * Resolves a name to the resource in the referrer's account and region, or else to the only one of that name in the
     * file.
     */
    Arn resolve(ConfigValue reference, Arn from) {
        return reference.text(text -> {
            Arn local = kind.arnOf(text, from.region(), from.account());
            List<Arn> namesakes = byName.getOrDefault(kind.nameOf(local), List.of());
            if (namesakes.contains(local)) {
                return local;
            }
            if (namesakes.isEmpty() || text.startsWith("arn:")) {
                String near = byFoldedName.get(text.toLowerCase(Locale.ROOT));
                if (near != null) {
                    throw new InvalidDocumentException(
                            "names are case-sensitive, and the file's " + kind + " is called " + near);
                }
                undeclared.putIfAbsent(local, reference);
                return local;
            }
            if (namesakes.size() > 1) {
                throw new InvalidDocumentException(
                        "several accounts or regions have a " + kind + " of this name; give its ARN");
            }
            return namesakes.get(0);
        });
    }

    Arn resolveDeclared(ConfigValue reference, Arn from) {
        Arn arn = resolve(reference, from);
        if (undeclared.containsKey(arn)) {
            throw reference.error("the file has no " + kind + " " + arn);
        }
        return arn;
    }

    /** Records a reference made by an ARN inside a document, such as a redrive policy. */
    void mention(Arn arn, ConfigValue reference) {
        if (!byName.getOrDefault(kind.nameOf(arn), List.of()).contains(arn)) {
            undeclared.putIfAbsent(arn, reference);
        }
    }

    Map<Arn, ConfigValue> undeclared() {
        return undeclared;
    }
}
