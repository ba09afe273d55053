package io.belfry.config;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** @param directory null for the data folder */
public record AuditSettings(@Nullable Path directory, long maxFileBytes) {
    static AuditSettings read(Section keys) {
        ConfigValue directory = keys.get("directory");
        return new AuditSettings(
                directory.optional(directory.file()::resolve),
                (long) keys.get("max-megabytes").integer(1, 100_000, 32) << 20);
    }
}
