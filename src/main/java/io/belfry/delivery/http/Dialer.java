package io.belfry.delivery.http;

import io.belfry.common.net.HttpTarget;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.GlobalEventExecutor;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.internal.ContextInternal;
import io.vertx.core.internal.VertxInternal;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Opens connections. A name is resolved once, so the address that the guard checked is the one connected to. */
final class Dialer {
    private static final long LOOKUP_SECONDS = 1;
    private static final String CONNECT_FAILED = "cannot connect to";
    private static final String TLS_FAILED = "TLS failed with";

    interface Listener {
        /** Dialling stops once this is false. */
        boolean isWaiting();

        /** Hands over a connection early, so that a timeout can close it. */
        void opening(EndpointConnection connection);

        void opened(EndpointConnection connection);

        void refused(String reason);

        void failed(String step, Throwable cause);
    }

    private final VertxInternal vertx;
    private final Resolver resolver;
    private final AddressGuard guard;
    private final Tls tls;
    private final Duration timeout;
    private final ChannelGroup channels = new DefaultChannelGroup(GlobalEventExecutor.INSTANCE, true);
    private volatile boolean closed;

    Dialer(VertxInternal vertx, Resolver resolver, AddressGuard guard, Tls tls, Duration timeout) {
        this.vertx = vertx;
        this.resolver = resolver;
        this.guard = guard;
        this.tls = tls;
        this.timeout = timeout;
    }

    void dial(ContextInternal context, HttpTarget target, Listener listener) {
        if (closed) {
            listener.failed(CONNECT_FAILED, new ClosedChannelException());
            return;
        }
        Call call = new Call(context, target, listener);
        var resolving = resolver.resolve(context.nettyEventLoop(), target);
        resolving.addListener(resolved -> {
            if (resolved.isSuccess()) {
                call.resolved(resolving.getNow());
            } else {
                listener.failed("cannot resolve", resolved.cause());
            }
        });
    }

    Future<Void> close() {
        closed = true;
        resolver.close();
        Promise<Void> done = vertx.promise();
        channels.close().addListener(all -> done.complete());
        return done.future();
    }

    /**
     * Retires a connection once its name no longer has its address. The resolver keeps each answer for its time to live,
     * and no post waits for these lookups. While they fail, the connection stays.
     */
    private void followName(HttpTarget target, EndpointConnection connection) {
        Channel channel = connection.channel();
        Runnable check = () -> {
            if (!channel.isActive()) {
                return;
            }
            SocketAddress connected = channel.remoteAddress();
            var resolving = resolver.resolve(channel.eventLoop(), target);
            resolving.addListener(resolved -> {
                if (resolved.isSuccess() && !resolving.getNow().contains(connected)) {
                    connection.retire();
                } else {
                    followName(target, connection);
                }
            });
        };
        var unused = channel.eventLoop().schedule(check, LOOKUP_SECONDS, TimeUnit.SECONDS);
    }

    private final class Call {
        private final ContextInternal context;
        private final HttpTarget target;
        private final Listener listener;
        private final Queue<InetAddress> untried = new ArrayDeque<>(2);

        Call(ContextInternal context, HttpTarget target, Listener listener) {
            this.context = context;
            this.target = target;
            this.listener = listener;
        }

        void resolved(List<InetSocketAddress> addresses) {
            String refusal = null;
            for (InetSocketAddress address : addresses) {
                refusal = guard.refusal(address.getAddress());
                if (refusal == null) {
                    untried.add(address.getAddress());
                }
            }
            if (refusal != null && untried.isEmpty()) {
                listener.refused(refusal);
            } else {
                connectToNext(null);
            }
        }

        private void connectToNext(@Nullable Throwable firstFailure) {
            if (!listener.isWaiting()) {
                return;
            }
            if (untried.isEmpty()) {
                listener.failed(CONNECT_FAILED, firstFailure == null ? new ClosedChannelException() : firstFailure);
                return;
            }
            // An address that drops packets must leave time for the others. The last has until the deadline.
            int patienceMillis = untried.size() == 1 ? 0 : (int) (timeout.toMillis() / Math.min(untried.size(), 4));
            ChannelFuture connecting = new Bootstrap()
                    .group(context.nettyEventLoop())
                    .channelFactory(vertx.transport().channelFactory(false))
                    .disableResolver()
                    .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, patienceMillis)
                    .handler(new ChannelInboundHandlerAdapter())
                    .connect(untried.remove(), target.port());
            if (connecting.cause() != null) {
                // No socket could be made, so there is no channel to set up.
                connectToNext(firstFailure == null ? connecting.cause() : firstFailure);
                return;
            }
            EndpointConnection connection = new EndpointConnection(connecting.channel());
            channels.add(connecting.channel());
            listener.opening(connection);
            connecting.addListener(connected -> {
                if (connected.isSuccess()) {
                    connected(connection);
                } else {
                    connectToNext(firstFailure == null ? connected.cause() : firstFailure);
                }
            });
        }

        private void connected(EndpointConnection connection) {
            if (!target.isSecure()) {
                open(connection);
                return;
            }
            Channel channel = connection.channel();
            tls.handler(context, channel.alloc(), target)
                    .onComplete(
                            handler -> shakeHands(connection, handler), cause -> listener.failed(TLS_FAILED, cause));
        }

        private void open(EndpointConnection connection) {
            followName(target, connection);
            listener.opened(connection);
        }

        private void shakeHands(EndpointConnection connection, SslHandler handler) {
            if (!connection.channel().isActive()) {
                listener.failed(TLS_FAILED, new ClosedChannelException());
                return;
            }
            connection.channel().pipeline().addFirst(handler);
            handler.handshakeFuture().addListener(handshake -> {
                if (handshake.isSuccess()) {
                    open(connection);
                } else {
                    listener.failed(TLS_FAILED, handshake.cause());
                }
            });
        }
    }
}
