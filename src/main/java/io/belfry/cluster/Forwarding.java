package io.belfry.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.broker.shard.ShardAway;
import io.belfry.common.model.Clock;
import io.belfry.common.model.Digests;
import io.belfry.common.model.ErrorCode;
import io.belfry.policy.access.CallerConnection;
import io.netty.buffer.Unpooled;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.internal.buffer.BufferInternal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Passes a client's request, as it came, to the node that owns its shard. That node checks the signature again. */
public final class Forwarding {
    /** HTTP's status for a request that has come to the wrong server. */
    private static final int MISDIRECTED = 421;

    /** The kernel takes a smaller answer at once, however slow its reader is. */
    private static final int LARGE_ANSWER_BYTES = 64 << 10;

    private static final List<String> OF_ONE_HOP = List.of("connection", "keep-alive", "transfer-encoding", "upgrade");

    private final Cluster node;
    private final Peers peers;
    private final Clock clock;

    /** A client's request whose body has been read. */
    public interface Request {
        HttpServerRequest http();

        byte[] body();

        CallerConnection connection();

        /** Whether another node passed it here. */
        boolean isForwarded();

        boolean isAbandoned();

        /** In place of an earlier action. */
        void onAbandoned(Runnable action);
    }

    Forwarding(Cluster node, Peers peers, Clock clock) {
        this.node = node;
        this.peers = peers;
        this.clock = clock;
    }

    /**
     * Where a request that another node passed on first came from; null for one that comes straight from its client.
     *
     * @throws ApiException if it only claims to be forwarded
     */
    public @Nullable CallerConnection originOf(Request request) {
        String header = request.http().getHeader(PeerToken.HEADER);
        if (header == null) {
            return null;
        }
        PeerToken pass = PeerToken.open(header, peers.codec(), clock.wallMillis());
        if (pass.caller() == null || !pass.about().equals(digestOf(request))) {
            throw PeerToken.refusal();
        }
        if (!pass.to().equals(node.self().id())) {
            throw ErrorCode.SERVICE_UNAVAILABLE.with("The node with this resource has restarted. Try again.");
        }
        return pass.caller();
    }

    /** Gives true once the request has been answered, or false if the shard has come here and the request is to be run again. */
    public Future<Boolean> pass(Request request, int shard) {
        return node.withOwner(shard, () -> Future.succeededFuture(false), owner -> {
            if (request.isAbandoned()) {
                return Future.succeededFuture(true);
            }
            // Nodes whose plans disagree would pass it round in circles.
            return request.isForwarded()
                    ? request.http()
                            .response()
                            .setStatusCode(MISDIRECTED)
                            .end()
                            .otherwiseEmpty()
                            .map(true)
                    : send(request, shard, owner);
        });
    }

    private Future<Boolean> send(Request request, int shard, Member owner) {
        HttpServerRequest original = request.http();
        return peers.open(owner, original.method(), original.uri()).compose(upstream -> {
            if (request.isAbandoned()) {
                upstream.exceptionHandler(ours -> {}).reset();
                return Future.succeededFuture(true);
            }
            copy(original.headers(), upstream.headers());
            upstream.putHeader(
                    PeerToken.HEADER,
                    new PeerToken(
                                    owner.id(),
                                    clock.wallMillis(),
                                    digestOf(request),
                                    request.connection().through(node.self().address()))
                            .sealedBy(peers.codec()));
            // Or a long poll would take messages for a client that has gone.
            request.onAbandoned(upstream::reset);
            return upstream.exceptionHandler(seenInTheAnswer -> {})
                    .send(BufferInternal.buffer(Unpooled.wrappedBuffer(request.body())))
                    .compose(answer -> isLarge(answer) ? stream(answer, request) : collect(answer, request, shard));
        });
    }

    private static boolean isLarge(HttpClientResponse answer) {
        String length = answer.getHeader(HttpHeaders.CONTENT_LENGTH);
        return length != null && Long.parseLong(length) > LARGE_ANSWER_BYTES;
    }

    private static Future<Boolean> collect(HttpClientResponse answer, Request request, int shard) {
        return answer.body().map(body -> {
            request.onAbandoned(() -> {});
            if (answer.statusCode() == MISDIRECTED) {
                throw new ShardAway(shard);
            }
            responseLike(answer, request).end(body);
            return true;
        });
    }

    /** At the client's pace, so that it takes no room here, and the owner sees when readers lag and hands out less. */
    private static Future<Boolean> stream(HttpClientResponse answer, Request request) {
        return answer.pipe()
                .endOnFailure(false)
                .to(responseLike(answer, request))
                .onSuccess(whole -> request.onAbandoned(() -> {}))
                .onFailure(broken -> {
                    answer.request().reset();
                    request.http().connection().close();
                })
                .otherwiseEmpty()
                .map(true);
    }

    private static HttpServerResponse responseLike(HttpClientResponse answer, Request request) {
        HttpServerResponse response = request.http().response();
        copy(answer.headers(), response.headers());
        return response.setStatusCode(answer.statusCode());
    }

    private static void copy(MultiMap from, MultiMap to) {
        to.setAll(from);
        OF_ONE_HOP.forEach(to::remove);
    }

    /** A signature covers the action and the body. Without one, they are covered here. */
    private static String digestOf(Request request) {
        HttpServerRequest http = request.http();
        String signature = http.getHeader("authorization");
        String rest = signature != null
                ? signature
                : http.getHeader("x-amz-target") + " " + Digests.sha256Hex(request.body());
        return Digests.sha256Hex((http.uri() + " " + rest).getBytes(UTF_8));
    }
}
