package io.belfry.cluster;

import static java.util.Objects.requireNonNull;

import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.net.HostAndPort;
import io.vertx.core.net.SocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** This node's connections to the others, on their ordinary port and under the TLS of {@link NodeIdentity}. */
final class Peers {
    /** HTTP's status for a request that has come to the wrong server, which did nothing with it. */
    static final int MISDIRECTED = 421;

    /** Each forwarded long poll holds one. */
    private static final int MAX_CONNECTIONS = 20_000;

    private static final int CONNECT_MILLIS = 1000;

    /** Answers from a node that leaves cleanly may still be on their way. */
    private static final long PARTING_MILLIS = 500;

    private final Vertx vertx;

    private final HttpClientOptions options;
    private final Map<Member, HttpClient> clients = new HashMap<>();

    /** The other node certainly did nothing with the request. */
    static final class Unreachable extends RuntimeException {
        private static final long serialVersionUID = 1;

        Unreachable(Member peer, String why) {
            super("Cannot reach the node " + peer.address() + ": " + why, null, false, false);
        }
    }

    Peers(Vertx vertx, NodeIdentity identity) {
        this.vertx = vertx;

        this.options = identity.clientSide().setConnectTimeout(CONNECT_MILLIS).setMaxChunkSize(64 << 10);
    }

    /** Ends whatever is under way to a node that has left, which for a frozen one would otherwise hang. */
    synchronized void keepOnly(List<Member> members) {
        for (Member gone : List.copyOf(clients.keySet())) {
            if (!members.contains(gone)) {
                HttpClient client = requireNonNull(clients.remove(gone));
                vertx.setTimer(PARTING_MILLIS, later -> client.close());
            }
        }
        members.forEach(member -> clients.computeIfAbsent(
                member, absent -> vertx.createHttpClient(options, new PoolOptions().setHttp1MaxSize(MAX_CONNECTIONS))));
    }

    /** Fails with {@link Unreachable}. */
    Future<HttpClientRequest> open(Member peer, HttpMethod method, String uri) {
        HttpClient client = clientOf(peer);
        if (client == null) {
            return Future.failedFuture(new Unreachable(peer, "it has left"));
        }
        HostAndPort address = HostAndPort.parseAuthority(peer.address(), -1);
        return client.request(new RequestOptions()
                        .setMethod(method)
                        .setServer(SocketAddress.inetSocketAddress(address.port(), address.host()))
                        .setHost(NodeIdentity.SERVER_NAME)
                        .setPort(address.port())
                        .setURI(uri))
                .recover(fault -> Future.failedFuture(new Unreachable(peer, KafkaTopics.reasonOf(fault))));
    }

    private synchronized @Nullable HttpClient clientOf(Member peer) {
        return clients.get(peer);
    }
}
