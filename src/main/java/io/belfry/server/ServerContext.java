package io.belfry.server;

import io.belfry.api.http.connection.Listener;
import io.belfry.common.crypto.Keyring;
import io.belfry.config.Config;
import io.belfry.delivery.lambda.Confinement;
import io.belfry.model.Clock;
import io.vertx.core.Vertx;
import java.net.InetAddress;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a server has before any of its parts is made: its options, its port and its storage. */
record ServerContext(
        ServerOptions options,
        Confinement confinement,
        InetAddress address,
        String url,
        Listener listener,
        Storage storage) {
    Config config() {
        return options.config();
    }

    Clock clock() {
        return options.clock();
    }

    Vertx vertx() {
        return listener.vertx();
    }

    Keyring keyring() {
        return storage.secrets().keyring();
    }

    @Nullable
    String publicUrl() {
        return Objects.toString(config().publicUrl(), null);
    }

    boolean isLenient() {
        return options.mode() == ServerOptions.Mode.DEV_LENIENT;
    }
}
