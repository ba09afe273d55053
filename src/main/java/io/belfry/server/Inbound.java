package io.belfry.server;

import io.belfry.api.Backend;
import io.belfry.auth.BrowserGuard;
import io.belfry.backup.Backups;
import io.belfry.config.Config;
import io.belfry.insight.prometheus.Prometheus;
import io.belfry.insight.redrive.Redrives;
import io.belfry.shard.Catalog;
import io.belfry.shard.Shards;
import io.belfry.topic.KeptBudget;

/** The parts that answer requests: what actions work with, and the endpoint behind each path. */
record Inbound(Backend backend, Redrives redrives, Routes routes) {
    static Inbound make(Site site, Core core, Outbound outbound, Stops stops) {
        Backend backend = backend(site, core, outbound);
        Shards shards = core.shards();
        Config config = site.config();
        boolean production = site.options().mode() == ServerOptions.Mode.PRODUCTION;
        Gate gate = new Gate(core.access(), production ? null : new BrowserGuard(Addresses.allowedHosts(config)));
        Redrives redrives = new Redrives(shards, site.vertx(), site.listener().oneLoop(), site.clock(), backend.disk());
        Backups backups = new Backups(shards, site.storage(), Backups.USUAL_PATIENCE);
        stops.push(backups::close);
        Prometheus prometheus = new Prometheus(shards, site.clock(), config.metrics());
        Routes routes = new Routes(
                shards,
                outbound.signer(),
                new AwsEndpoint(backend, gate),
                new AdminEndpoint(backend, redrives, backups, gate),
                new MetricsEndpoint(prometheus, gate, config.metrics().token()),
                outbound.providers(),
                new MailPages(shards, site.keys().tokens(), site.clock(), gate),
                new ConsoleEndpoint(gate, site.clock()),
                site.publicUrl());
        return new Inbound(backend, redrives, routes);
    }

    private static Backend backend(Site site, Core core, Outbound outbound) {
        Catalog catalog = core.shards().catalog();
        return new Backend(
                core.shards(),
                core.monitor(),
                site.keys(),
                site.clock(),
                outbound.envelopes(),
                outbound.signingKeys(),
                outbound.guard(),
                core.access(),
                site.storage().diskRoom(site.clock()),
                new KeptBudget(catalog.counted(), catalog.topics(), site.clock()),
                site.config().providers().sms().rules(),
                outbound.providers().inbox());
    }
}
