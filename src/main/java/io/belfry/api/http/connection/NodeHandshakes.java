package io.belfry.api.http.connection;

import io.belfry.cluster.NodeIdentity;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.ssl.OptionalSslHandler;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslProvider;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.JdkSSLEngineOptions;
import io.vertx.core.net.KeyCertOptions;
import io.vertx.core.spi.tls.DefaultSslContextFactory;
import io.vertx.core.spi.tls.SslContextFactory;
import java.util.function.Function;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * Lets the other nodes of a cluster in on the ordinary port, with a TLS of their own. On a plain port, a connection that
 * starts with a TLS handshake is taken for a node's. On a port with the operator's certificate, a node asks for the
 * server name {@link NodeIdentity#SERVER_NAME}. Either way it must then show the nodes' certificate.
 */
final class NodeHandshakes {
    /** Null until the node has read the cluster's secrets, which is after the port was bound. */
    private volatile @Nullable NodeIdentity identity;

    void accept(NodeIdentity nodes) {
        identity = nodes;
    }

    /** For each new connection to a plain port. The handler removes itself from a client's after the first bytes. */
    void detectOn(ChannelPipeline pipeline) {
        NodeIdentity nodes = identity;
        if (nodes != null) {
            pipeline.addFirst(new OptionalSslHandler(nodes.serverSide()));
        }
    }

    /** For a port with the operator's certificate. */
    void configure(HttpServerOptions options) {
        options.setSni(true).setSslEngineOptions(new Engine());
    }

    /** The operator's certificate for every server name but that of the nodes. */
    KeyCertOptions beside(KeyCertOptions operators) {
        return new KeyCertOptions() {
            @Override
            public KeyCertOptions copy() {
                return this;
            }

            @Override
            public KeyManagerFactory getKeyManagerFactory(Vertx vertx) throws Exception {
                return operators.getKeyManagerFactory(vertx);
            }

            @Override
            public Function<String, @Nullable KeyManagerFactory> keyManagerFactoryMapper(Vertx vertx) {
                return name -> {
                    NodeIdentity nodes = identity;
                    return nodes != null && NodeIdentity.SERVER_NAME.equals(name) ? nodes.keys() : null;
                };
            }
        };
    }

    /**
     * Vert.x can choose a certificate by the server name, but asks either all clients for theirs or none. So where it has
     * chosen the nodes' certificate, this gives it the nodes' whole TLS context.
     */
    private final class Engine extends JdkSSLEngineOptions {
        @Override
        public JdkSSLEngineOptions copy() {
            return this;
        }

        @Override
        public SslContextFactory sslContextFactory() {
            return new DefaultSslContextFactory(SslProvider.JDK, false) {
                private @Nullable SslContext ofNodes;

                @Override
                public SslContextFactory keyMananagerFactory(KeyManagerFactory chosen) {
                    NodeIdentity nodes = identity;
                    ofNodes = nodes != null && nodes.keys().equals(chosen) ? nodes.serverSide() : null;
                    return super.keyMananagerFactory(chosen);
                }

                @Override
                public SslContext create() throws SSLException {
                    return ofNodes == null ? super.create() : ofNodes;
                }
            };
        }
    }
}
