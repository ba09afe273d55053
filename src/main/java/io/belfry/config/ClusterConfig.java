package io.belfry.config;

import static java.util.Objects.requireNonNullElse;

import io.belfry.model.Ids;
import io.belfry.model.InvalidDocumentException;
import io.belfry.model.LocalPaths;
import java.util.Arrays;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The config file's {@code cluster}.
 *
 * @param name the prefix of its Kafka topics, consumer group and transactional ids
 * @param shards null for the existing cluster's number, or the default in a new cluster
 * @param replicas null for three
 * @param client settings for every Kafka client, by Kafka's own names
 */
public record ClusterConfig(
        String kafka,
        String advertise,
        String name,
        @Nullable Integer shards,
        @Nullable Integer replicas,

        Map<String, String> client) {
    public static final int MAX_SHARDS = 64;

    /** A Kerberos key table in a JAAS line, or an OAuth token's file. */
    private static final Pattern KEY_FILE = Pattern.compile("(?:keyTab\\s*=\\s*\"?|^file:(?://)?)([^\"\\s;]+)");

    static ClusterConfig read(Section keys) {
        ConfigValue caFile = keys.get("ca-file");
        if (!caFile.isAbsent()) {
            throw caFile.error("nodes now know each other by the master key, so delete this key");
        }
        return new ClusterConfig(
                keys.get("kafka").text(ClusterConfig::addresses),
                keys.get("advertise").text(ClusterConfig::address),
                requireNonNullElse(keys.get("name").optional(ClusterConfig::name), "belfry"),
                keys.get("shards").optional(text -> Formats.integer(text, 1, MAX_SHARDS)),
                keys.get("replicas").optional(text -> Formats.integer(text, 1, 9)),
                keys.get("client").named((name, value) -> Map.entry(name, clientSetting(name, value))).stream()
                        .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue)));
    }

    /** Omits the Kafka client settings, which may hold a password. */
    @Override
    public String toString() {
        return "ClusterConfig[" + name + " on " + kafka + "]";
    }

    /** Notes the key files that Kafka's client will read, so that no sandboxed function sees them. */
    private static String clientSetting(String name, ConfigValue value) {
        return value.text(text -> {
            Stream<String> files = name.matches(".*(keystore\\.location|\\.file)") && !text.isEmpty()
                    ? Stream.of(text)
                    : KEY_FILE.matcher(text).results().map(found -> found.group(1));
            files.map(LocalPaths::parse).forEach(value.file().privateFiles()::add);
            return text;
        });
    }

    private static String addresses(String text) {
        return Arrays.stream(text.split(",", -1))
                .map(each -> address(each.strip()))
                .collect(Collectors.joining(","));
    }

    private static String address(String text) {
        if (!text.matches("(\\[[\\p{XDigit}:.]+]|[\\w.-]+):\\d{1,5}")
                || text.startsWith("0.0.0.0:")
                || text.startsWith("[::]:")) {
            throw new InvalidDocumentException(
                    "expected a host that others can reach and a port, such as 10.0.0.7:4566");
        }
        Formats.integer(text.substring(text.lastIndexOf(':') + 1), 1, 65_535);
        return text;
    }

    private static String name(String text) {
        if (!Ids.isName(text, 100)) {
            throw new InvalidDocumentException("expected up to 100 letters, digits, hyphens and underscores");
        }
        return text;
    }
}
