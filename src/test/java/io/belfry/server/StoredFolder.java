package io.belfry.server;

import io.belfry.broker.kms.StandInKms;
import io.belfry.common.model.Clock;
import io.belfry.config.Config;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;

/** The committed data folder. Its servers are told the date, so it never ages. */
final class StoredFolder {
    static final Path PATH = Path.of("src/test/resources/stored-folder");
    static final Instant WRITTEN = Instant.parse("2026-01-01T00:00:00Z");
    static final int SHARDS = 2;
    static final String ORDERS = "arn:aws:sns:us-east-1:000000000000:orders";
    static final String FILTER = "{\"kind\":[\"paid\"]}";
    static final String PAID = "{\"kind\":\"paid\"}";
    static final String PLACED = "{\"kind\":\"placed\"}";

    private StoredFolder() {}

    static ServerOptions options(Path data, Duration sinceWritten, StandInKms outside) {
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
        // Signatures would be checked against that date too.
        return new ServerOptions(
                "127.0.0.1",
                0,
                data,
                false,
                ServerOptions.Mode.DEV,
                Config.parse("{shards: " + SHARDS + ", kms: {endpoint: '" + outside.url() + "'}}", variable -> null),
                clock,
                Map.of(
                        "BELFRY_MASTER_KEY", "0123456789abcdef".repeat(4),
                        "BELFRY_ROOT_ACCESS_KEY_ID", "unused",
                        "BELFRY_ROOT_SECRET_ACCESS_KEY", "unused")::get);
    }
}
