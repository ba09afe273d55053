package io.belfry.delivery.http;

import io.belfry.common.net.HttpTarget;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.SocketChannel;
import io.netty.resolver.ResolvedAddressTypes;
import io.netty.resolver.dns.DnsAddressResolverGroup;
import io.netty.resolver.dns.DnsNameResolverBuilder;
import io.netty.util.NetUtil;
import io.netty.util.concurrent.Future;
import io.vertx.core.spi.transport.Transport;
import java.net.InetSocketAddress;
import java.util.List;

/**
 * Finds every address of a name, in the hosts file or by DNS, without blocking. Vert.x's resolver gives only one
 * address from the hosts file, and so would miss a receiver that listens on localhost as ::1.
 */
final class Resolver {
    private final DnsAddressResolverGroup resolvers;

    Resolver(Transport transport, DnsNameResolverBuilder sources) {
        resolvers = new DnsAddressResolverGroup(sources.datagramChannelFactory(transport.datagramChannelFactory())
                // Answers too long for UDP are fetched over TCP.
                .socketChannelFactory(
                        () -> (SocketChannel) transport.channelFactory(false).newChannel())
                .resolvedAddressTypes(
                        NetUtil.isIpV6AddressesPreferred()
                                ? ResolvedAddressTypes.IPV6_PREFERRED
                                : ResolvedAddressTypes.IPV4_PREFERRED)
                .completeOncePreferredResolved(false));
    }

    Future<List<InetSocketAddress>> resolve(EventLoop loop, HttpTarget target) {
        try {
            return resolvers
                    .getResolver(loop)
                    .resolveAll(InetSocketAddress.createUnresolved(target.host(), target.port()));
        } catch (IllegalStateException noSocketForDns) {
            return loop.newFailedFuture(noSocketForDns);
        }
    }

    void close() {
        resolvers.close();
    }
}
