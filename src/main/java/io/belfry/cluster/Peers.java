package io.belfry.cluster;

import static java.util.Objects.requireNonNull;

import io.belfry.common.net.TrustedCertificates;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.net.HostAndPort;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** This node's connections to the others, on their ordinary port. */
final class Peers {
    /** Each forwarded long poll holds one. */
    private static final int MAX_CONNECTIONS = 20_000;

    private static final int CONNECT_MILLIS = 1000;
    /** Answers from a node that leaves cleanly may still be on their way. */
    private static final long PARTING_MILLIS = 500;

    private final Vertx vertx;
    private final PeerCodec codec;
    private final HttpClientOptions options;
    private final Map<Member, HttpClient> clients = new HashMap<>();

    /** Nothing was sent. */
    static final class Unreachable extends RuntimeException {
        private static final long serialVersionUID = 1;

        Unreachable(Member peer, String why) {
            super("Cannot reach the node " + peer.address() + ": " + why, null, false, false);
        }
    }

    Peers(Vertx vertx, PeerCodec codec, boolean tls, @Nullable Path caFile) {
        this.vertx = vertx;
        this.codec = codec;
        this.options = new HttpClientOptions()
                .setSsl(tls)
                .setConnectTimeout(CONNECT_MILLIS)
                .setMaxChunkSize(64 << 10);
        if (caFile != null) {
            options.setTrustOptions(TrustedCertificates.ofBundle(caFile).options());
        }
    }

    PeerCodec codec() {
        return codec;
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
                        .setHost(address.host())
                        .setPort(address.port())
                        .setURI(uri))
                .recover(fault -> Future.failedFuture(new Unreachable(peer, KafkaTopics.reasonOf(fault))));
    }

    private synchronized @Nullable HttpClient clientOf(Member peer) {
        return clients.get(peer);
    }
}
