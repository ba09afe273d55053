package io.belfry.server;

import io.belfry.cluster.Cluster;
import io.belfry.config.Config;
import io.belfry.delivery.inbox.DevInbox;
import io.belfry.delivery.signing.FirstKey;
import io.belfry.insight.Monitor;
import io.belfry.meter.GuardMeters;
import io.belfry.shard.Shards;
import io.belfry.store.DataFolder;
import io.belfry.store.StoreException;
import java.net.InetAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** A running Belfry: the order in which its parts start and stop. {@link Outbound}, {@link Core} and {@link Inbound} make them. */
public final class Server implements AutoCloseable {
    private final Stops stops = new Stops();
    private final FirstKey firstKey;
    private final Site site;
    private final Runnable stopListening;
    private final Outbound outbound;
    private final Core core;
    private final Agenda agenda;

    /** @throws SetupException for what the operator can mend */
    public static Server start(ServerOptions options) {
        return new Server(options, null);
    }

    private Server(ServerOptions options, @Nullable Server previous) {
        firstKey = previous == null ? new FirstKey() : previous.firstKey;
        GuardMeters meters = previous == null
                ? new GuardMeters()
                : previous.shards().catalog().counted().guards();
        try {
            InetAddress address = Addresses.resolve(options.bind());
            // The storage and the port each take about a third of the start, so they overlap.
            CompletableFuture<Storage> opening = CompletableFuture.supplyAsync(() -> new Storage(options));
            stops.push(() -> opening.thenAccept(Storage::close)
                    .exceptionally(neverOpened -> null)
                    .join());
            Listener listener = previous != null
                    ? previous.site.listener()
                    : new Listener(
                            address,
                            options.port(),
                            options.config().tls(),
                            new ConnectionLimits(options.config().limits(), meters));
            stopListening = listener::close;
            stops.push(stopListening);
            Config.Tls tls = options.config().tls();
            if (previous == null && tls != null) {
                new CertificateWatch(tls, listener.vertx(), options.clock(), listener::useCertificate).start();
            }
            String url = Addresses.urlOf(address, listener.port(), options.config());
            site = new Site(options, address, url, listener, opening.join());

            Shards shards = new Shards(site.storage().newCatalog(options.config(), meters));
            outbound = Outbound.make(site, shards, firstKey, stops);
            core = Core.start(site, shards, outbound, stops);
            agenda = new Agenda(shards, outbound.resources(), core.monitor(), core.statusLog());
            outbound.start(stops);
            open(Inbound.make(site, core, outbound, stops));
        } catch (RuntimeException e) {
            close();
            RuntimeException cause =
                    e instanceof CompletionException && e.getCause() instanceof RuntimeException inner ? inner : e;
            throw cause instanceof StoreException failure ? DataFolder.unusable(failure) : cause;
        }
    }

    private void open(Inbound inbound) {
        Cluster cluster = core.cluster();
        if (cluster != null) {
            // Other nodes call this one as soon as it has joined.
            site.listener().serve(inbound.routes());
            cluster.join();
        }
        outbound.resources().provide(inbound.backend());
        core.shards().host().watch(inbound.redrives());
        site.listener().serve(inbound.routes());
        outbound.open(inbound.backend());
    }

    /**
     * Stops all but the listener, and gives a new server behind it, so that no client loses its connection.
     *
     * @param between runs while neither server does
     */
    public synchronized Server startOver(Runnable between) {
        stops.remove(stopListening);
        close();
        between.run();
        return new Server(site.options(), this);
    }

    public Agenda agenda() {
        return agenda;
    }

    /** Null in production. */
    public @Nullable DevInbox inbox() {
        return outbound.providers().inbox();
    }

    /** Where the server listens. */
    public String url() {
        return site.url();
    }

    public Monitor monitor() {
        return core.monitor();
    }

    public Shards shards() {
        return core.shards();
    }

    @Override
    public synchronized void close() {
        stops.runAll();
    }
}
