package io.belfry.delivery.http;

import io.belfry.common.net.IpLiterals;
import io.netty.resolver.dns.DnsNameResolverBuilder;
import io.netty.resolver.dns.SingletonDnsServerAddressStreamProvider;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.datagram.DatagramPacket;
import io.vertx.core.datagram.DatagramSocket;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A name server on loopback. It knows a few one-label names, and never answers about others. */
final class FakeDns {
    private static final Map<String, List<String>> NAMES = Map.of(
            "hook", List.of("127.0.0.1"),
            "web_hook", List.of("127.0.0.1"),
            "other", List.of("127.0.0.1"),
            "twice", List.of("127.0.0.2", "127.0.0.1"),
            "nowhere", List.of());
    private static final int HEADER_BYTES = 12;
    private static final short TYPE_A = 1;

    private final DatagramSocket socket;
    private final Map<String, List<String>> moved = new ConcurrentHashMap<>();

    FakeDns(Vertx vertx) {
        socket = PosterFixture.resultOf(
                vertx.createDatagramSocket().handler(this::answer).listen(0, "127.0.0.1"));
    }

    /** Gives the name this address from now on, with a time to live of one second. */
    void move(String name, String address) {
        moved.put(name, List.of(address));
    }

    String address() {
        return "127.0.0.1:" + socket.localAddress().port();
    }

    DnsNameResolverBuilder asOnlyServer() {
        InetSocketAddress address = new InetSocketAddress(
                IpLiterals.parse("127.0.0.1"), socket.localAddress().port());
        return new DnsNameResolverBuilder()
                .searchDomains(List.of())
                .nameServerProvider(new SingletonDnsServerAddressStreamProvider(address));
    }

    private void answer(DatagramPacket packet) {
        Buffer query = packet.data();
        int nameEnd = HEADER_BYTES + 1 + query.getByte(HEADER_BYTES);
        String name = query.getString(HEADER_BYTES + 1, nameEnd);
        List<String> known = moved.getOrDefault(name, NAMES.get(name));
        if (known == null) {
            return;
        }
        List<String> addresses = query.getShort(nameEnd + 1) == TYPE_A ? known : List.of();
        // The query's header and question, with the flags of an answer and new record counts.
        Buffer reply = query.getBuffer(0, nameEnd + 5)
                .setUnsignedShort(2, 0x8180)
                .setUnsignedShort(6, addresses.size())
                .setInt(8, 0);
        for (String address : addresses) {
            // A pointer to the question's name, type, class, time to live, length and address.
            reply.appendUnsignedShort(0xc000 | HEADER_BYTES)
                    .appendShort(TYPE_A)
                    .appendUnsignedShort(1)
                    .appendInt(moved.containsKey(name) ? 1 : 60)
                    .appendUnsignedShort(4)
                    .appendBytes(IpLiterals.parse(address).getAddress());
        }
        socket.send(reply, packet.sender().port(), packet.sender().host());
    }
}
