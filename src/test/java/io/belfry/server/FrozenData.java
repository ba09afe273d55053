package io.belfry.server;

import io.belfry.broker.kms.StandInKms;
import io.belfry.config.Config;
import io.belfry.model.Clock;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;

/** The data that the first release wrote. Its servers are told the date, so it never ages. */
public final class FrozenData {
    public static final Path PATH = Path.of("src/test/resources/format-1");
    public static final int SHARDS = 2;
    public static final Map<String, String> ENVIRONMENT = Map.of(
            "BELFRY_MASTER_KEY", "0123456789abcdef".repeat(4),
            "BELFRY_ROOT_ACCESS_KEY_ID", "unused",
            "BELFRY_ROOT_SECRET_ACCESS_KEY", "unused");

    static final Path FOLDER = PATH.resolve("folder");
    static final Path BACKUP = PATH.resolve("backup");
    static final Instant WRITTEN = Instant.parse("2026-01-01T00:00:00Z");

    private FrozenData() {}

    static ServerOptions options(Path data, Duration sinceWritten, StandInKms outside) {
        return options(data, sinceWritten, outside, 0, "shards: " + SHARDS);
    }

    /** @param storage the config file's {@code shards} or {@code cluster} */
    public static ServerOptions options(
            Path data, Duration sinceWritten, StandInKms outside, int port, String storage) {
        Clock clock = new Clock() {
            @Override
            public long wallMillis() {
                return WRITTEN.plus(sinceWritten).toEpochMilli();
            }

            @Override
            public long monotonicMillis() {
                return SYSTEM.monotonicMillis();
            }
        };
        // In production mode, signatures would be checked against that date too.
        return new ServerOptions(
                "127.0.0.1",
                port,
                data,
                false,
                ServerOptions.Mode.DEV,
                Config.parse("{" + storage + ", kms: {endpoint: '" + outside.url() + "'}}", variable -> null),
                clock,
                ENVIRONMENT::get);
    }
}
