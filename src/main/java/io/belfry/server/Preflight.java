package io.belfry.server;

import io.belfry.config.Config;
import io.belfry.delivery.provider.Trust;
import io.belfry.model.Clock;
import io.belfry.model.SetupException;
import io.belfry.resources.Provisioner;
import io.vertx.core.Vertx;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.Objects;
import java.util.stream.Stream;

/** Finds in a config what would stop a start, without starting anything. */
public final class Preflight {
    private Preflight() {}

    /** @throws SetupException at the first mistake */
    public static void check(Config config, Clock clock) {
        config.quotas().forEach(Gate::checkAction);
        Stream.<Path>of(
                        config.delivery().caBundle(),
                        config.cluster() == null ? null : config.cluster().caFile())
                .filter(Objects::nonNull)
                .forEach(Trust::ofBundle);
        Config.Tls tls = config.tls();
        if (tls != null) {
            Vertx vertx = Vertx.vertx();
            try {
                var unused = new CertificateWatch(tls, vertx, clock, pair -> {});
            } finally {
                vertx.close().await();
            }
        }
        Provisioner.check(config.resources(), Addresses.guardFor(InetAddress.getLoopbackAddress(), config), clock);
    }
}
