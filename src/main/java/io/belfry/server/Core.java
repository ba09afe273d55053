package io.belfry.server;

import io.belfry.api.Access;
import io.belfry.cluster.Cluster;
import io.belfry.cluster.ClusterStorage;
import io.belfry.crypto.Sealer;
import io.belfry.delivery.Deliveries;
import io.belfry.insight.Monitor;
import io.belfry.insight.logs.StatusLogWriter;
import io.belfry.shard.Catalog;
import io.belfry.shard.CatalogFollower;
import io.belfry.shard.Shards;
import io.belfry.shard.Surroundings;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The running shards, and the parts whose state is in them.
 *
 * @param cluster null on one machine
 */
record Core(
        Shards shards,
        Access access,
        Monitor monitor,
        StatusLogWriter statusLog,
        @Nullable Cluster cluster) {
    private static final long BODY_CACHE_BYTES =
            Math.min(32L << 20, Runtime.getRuntime().maxMemory() / 8);

    static Core start(Site site, Shards shards, Outbound outbound, Stops stops) {
        Sealer sealer = site.keys().sealer();
        StatusLogWriter statusLog =
                new StatusLogWriter(shards, sealer, site.clock(), site.storage().diskRoom(site.clock()));
        stops.push(shards::close);
        stops.push(KeyWiring.connect(shards, site.config().kms(), site.isLenient()));
        Access access = Gate.open(site.options(), shards, site.storage().secrets());
        // After the listener has let its answers go.
        stops.addLast(access.audit()::close);

        Surroundings surroundings = surroundings(site, shards, outbound.deliveries(), statusLog);
        ClusterStorage kafka = site.storage().cluster();
        Cluster cluster = null;
        if (kafka == null) {
            shards.host().start(site.storage()::open, surroundings);
            access.keys().load();
        } else {
            cluster = kafka.assemble(new Cluster.Parts(
                    site.vertx(),
                    site.clock(),
                    shards,
                    site.keys(),
                    List.of(new CatalogFollower(shards.catalog(), sealer), access.keys(), outbound.signingKeys()),
                    site.config().tls() != null));
            stops.push(cluster::close);
            shards.startAmong(cluster, surroundings);
            cluster.readSettings();
        }

        Monitor monitor = new Monitor(shards, sealer, site.clock(), site.isLenient());
        shards.host().watch(monitor);
        stops.push(monitor::close);
        statusLog.start();
        stops.push(statusLog::close);
        return new Core(shards, access, monitor, statusLog, cluster);
    }

    private static Surroundings surroundings(
            Site site, Shards shards, Deliveries deliveries, StatusLogWriter statusLog) {
        Catalog catalog = shards.catalog();
        return new Surroundings(
                site.storage().cluster() == null ? catalog : catalog.followed(),
                site.clock(),
                site.keys().sealer(),
                deliveries,
                shards.link(),
                statusLog,
                BODY_CACHE_BYTES / catalog.shardCount(),
                site.config().trace().bytes() / catalog.shardCount(),
                site.isLenient());
    }
}
