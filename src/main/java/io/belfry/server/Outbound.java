package io.belfry.server;

import static java.util.Objects.requireNonNullElse;

import io.belfry.api.Backend;
import io.belfry.config.Config;
import io.belfry.delivery.Deliveries;
import io.belfry.delivery.Envelopes;
import io.belfry.delivery.Links;
import io.belfry.delivery.Sender;
import io.belfry.delivery.Signer;
import io.belfry.delivery.http.AddressGuard;
import io.belfry.delivery.http.HttpPoster;
import io.belfry.delivery.http.HttpSender;
import io.belfry.delivery.provider.Trust;
import io.belfry.delivery.signing.FirstKey;
import io.belfry.delivery.signing.KeyKeeper;
import io.belfry.model.Protocol;
import io.belfry.shard.Shards;
import io.vertx.core.net.TrustOptions;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** The parts that take messages out of the server: envelopes, their signing, and a sender for each protocol. */
record Outbound(
        KeyKeeper signingKeys,
        Signer signer,
        Envelopes envelopes,
        AddressGuard guard,
        ConfiguredResources resources,
        Providers providers,
        Deliveries deliveries) {
    /** An attempt that is cut off is repeated after the restart, so a stop does not wait long for one. */
    private static final long GRACE_SECONDS = 3;

    /** The shards need not run yet. */
    static Outbound make(Site site, Shards shards, FirstKey firstKey, Stops stops) {
        Config config = site.config();
        KeyKeeper signingKeys = new KeyKeeper(shards, config.signing().certificateName(), firstKey);
        stops.push(signingKeys::close);
        Signer signer = new Signer(signingKeys);
        stops.push(signer::close);
        Links links = config.signing().links(requireNonNullElse(site.publicUrl(), site.url()));
        Envelopes envelopes = new Envelopes(
                links,
                SubscriberLinks.of(config, links, shards),
                signer,
                site.keys().tokens());

        AddressGuard guard = Addresses.guardFor(site.address(), config);
        Path caBundle = config.delivery().caBundle();
        TrustOptions trust = caBundle == null
                ? null
                : Trust.ofBundle(caBundle).besideTheUsual().options();
        HttpPoster poster =
                new HttpPoster(site.vertx(), guard, config.delivery().timeout(), trust);
        stops.push(() -> poster.close().await());
        Sender http = new HttpSender(poster, envelopes, site.clock());
        ConfiguredResources resources =
                new ConfiguredResources(site.options(), site.listener(), envelopes, site.url(), trust);
        stops.push(resources::close);
        Providers providers = new Providers(site.options(), shards, site.vertx(), envelopes);

        Map<Protocol, Sender> senders = providers.joining(Map.of(
                Protocol.HTTP,
                http,
                Protocol.HTTPS,
                http,
                Protocol.LAMBDA,
                resources.functions(),
                Protocol.FIREHOSE,
                resources.streams()));
        return new Outbound(
                signingKeys,
                signer,
                envelopes,
                guard,
                resources,
                providers,
                new Deliveries(site.listener().oneLoop(), senders));
    }

    /** Once the shards run. What is under way at a stop then ends before they do. */
    void start(Stops stops) {
        providers.start();
        stops.push(providers::close);
        stops.push(() -> deliveries
                .drain()
                .timeout(GRACE_SECONDS, TimeUnit.SECONDS)
                .otherwiseEmpty()
                .await());
        stops.push(resources::windDown);
    }

    /** Once the server answers, since a subscriber or a function may call it. */
    void open(Backend backend) {
        signingKeys.start();
        deliveries.open();
        resources.startFeeding(backend);
    }
}
