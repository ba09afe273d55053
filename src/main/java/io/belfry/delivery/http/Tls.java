package io.belfry.delivery.http;

import io.belfry.common.net.HttpTarget;
import io.belfry.common.net.IpLiterals;
import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.net.TrustOptions;
import java.util.List;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;

/** The client's side of TLS. The trust store is read at the first use, off the event loop. */
final class Tls {
    private final Vertx vertx;
    private final @Nullable TrustOptions trust;
    private @Nullable Future<SslContext> loading;

    Tls(Vertx vertx, @Nullable TrustOptions trust) {
        this.vertx = vertx;
        this.trust = trust;
    }

    /** A handler that names and verifies the target's host, whichever address it is used on. */
    Future<SslHandler> handler(Context context, ByteBufAllocator allocator, HttpTarget target) {
        if (loading == null || loading.failed()) {
            loading = context.executeBlocking(this::load, false);
        }
        return loading.map(loaded -> newHandler(loaded, allocator, target));
    }

    private SslContext load() throws Exception {
        return SslContextBuilder.forClient()
                .trustManager(trust == null ? null : trust.getTrustManagerFactory(vertx))
                .endpointIdentificationAlgorithm("HTTPS")
                .build();
    }

    private static SslHandler newHandler(SslContext context, ByteBufAllocator allocator, HttpTarget target) {
        String host = target.host();
        String name = host.endsWith(".") ? host.substring(0, host.length() - 1) : host;
        SslHandler handler = context.newHandler(allocator, name, target.port());
        // The attempt's own deadline covers the handshake.
        handler.setHandshakeTimeoutMillis(0);
        if (IpLiterals.parse(name) == null) {
            // Left to itself, the JDK sends no SNI for a name without a dot.
            SSLParameters parameters = handler.engine().getSSLParameters();
            parameters.setServerNames(List.of(new SNIHostName(name)));
            handler.engine().setSSLParameters(parameters);
        }
        return handler;
    }
}
