package io.belfry.config;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.belfry.common.model.Arn;
import io.belfry.common.model.Caller;
import io.belfry.common.model.InvalidDocumentException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The resources of one kind that the file declares, and what a reference to one of them means. */
final class Names {
    private final ResourceKind kind;
    private final ConfigValue section;
    private final Map<String, Arn> byKey = new HashMap<>();
    private final Map<String, List<Arn>> byName = new HashMap<>();

    private final Map<String, String> byFoldedName = new HashMap<>();

    /** Those that are referred to and not declared, each with the first place that does so. */
    private final Map<Arn, ConfigValue> undeclared = new LinkedHashMap<>();

    interface Reader<T> {
        T read(Arn arn, ConfigValue resource, Section keys);
    }

    /** Learns all the names first, so that a reference may stand above what it refers to. */
    Names(ResourceKind kind, ConfigValue section) {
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

    /** A name means the resource beside the one that refers to it, or else the only one of that name in the file. */
    Arn resolve(ConfigValue reference, Arn from) {
        return reference.text(text -> {
            Arn beside = kind.arnOf(text, from.region(), from.account());
            List<Arn> namesakes = byName.getOrDefault(kind.nameOf(beside), List.of());
            if (namesakes.contains(beside)) {
                return beside;
            }
            if (namesakes.isEmpty() || text.startsWith("arn:")) {
                String near = byFoldedName.get(text.toLowerCase(Locale.ROOT));
                if (near != null) {
                    throw new InvalidDocumentException(
                            "names are case-sensitive, and the file's " + kind + " is called " + near);
                }
                undeclared.putIfAbsent(beside, reference);
                return beside;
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

    /** For an ARN inside a document. */
    void mention(Arn arn, ConfigValue place) {
        if (!byName.getOrDefault(kind.nameOf(arn), List.of()).contains(arn)) {
            undeclared.putIfAbsent(arn, place);
        }
    }

    Map<Arn, ConfigValue> undeclared() {
        return undeclared;
    }
}
