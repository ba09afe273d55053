package io.belfry.cluster;

import static java.util.Objects.requireNonNull;

import io.belfry.broker.shard.ShardAway;
import io.belfry.common.model.ApiException;
import io.belfry.common.model.Clock;
import io.belfry.common.model.ErrorCode;
import io.belfry.common.model.Invariant;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import java.io.UncheckedIOException;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Both ends of a {@link NodeCall}. */
final class NodeCalls {
    private static final Logger LOG = LoggerFactory.getLogger(NodeCalls.class);

    /** For a node that stays in the group and yet does not answer. No commit takes this long. */
    private static final long PATIENCE_MILLIS = 2 * Kafka.PATIENCE.toMillis();

    private final Cluster node;
    private final Peers peers;
    private final Clock clock;

    private record Request(String number, NodeCall<?> call) {}

    /** @param awayShard the shard that is not there, where that is why nothing was done */
    private record Response(
            String number,
            byte @Nullable [] answer,
            @Nullable ErrorCode error,
            String reason,
            @Nullable Integer awayShard) {}

    NodeCalls(Cluster node, Peers peers, Clock clock) {
        this.node = node;
        this.peers = peers;
        this.clock = clock;
    }

    <T> Future<T> make(Member peer, NodeCall<T> call) {
        PeerCodec codec = peers.codec();
        String number = UUID.randomUUID().toString();
        return peers.open(peer, HttpMethod.POST, Cluster.PATH)
                .compose(request -> request.idleTimeout(PATIENCE_MILLIS)
                        .putHeader(
                                PeerToken.HEADER,
                                new PeerToken(peer.id(), clock.wallMillis(), number, null).sealedBy(codec))
                        .send(Buffer.buffer(codec.seal(new Request(number, call))))
                        .compose(response -> response.body().map(body -> {
                            if (response.statusCode() != 200) {
                                throw new Peers.Unreachable(peer, "it answered " + response.statusCode());
                            }
                            return codec.open(body.getBytes(), Response.class);
                        })))
                .map(response -> {
                    Invariant.check(response.number.equals(number), "a node's answer was for another call");
                    if (response.error != null) {
                        throw response.awayShard == null
                                ? response.error.with(response.reason)
                                : new ShardAway(response.awayShard);
                    }
                    return codec.readAnswer(call, NodeCall.class, requireNonNull(response.answer));
                });
    }

    /** The body is read only once the pass has shown who sends it, so it needs no limit. */
    void answer(HttpServerRequest request) {
        PeerCodec codec = peers.codec();
        Future.succeededFuture(request.getHeader(PeerToken.HEADER))
                .map(header -> PeerToken.open(header, codec, clock.wallMillis()))
                .compose(pass -> !pass.to().equals(node.self().id()) || pass.caller() != null
                        ? Future.failedFuture(PeerToken.refusal())
                        : request.body().compose(body -> {
                            Request asked = codec.open(body.getBytes(), Request.class);
                            return asked.number.equals(pass.about())
                                    ? run(asked)
                                    : Future.failedFuture(PeerToken.refusal());
                        }))
                .onSuccess(response -> request.response().end(Buffer.buffer(codec.seal(response))))
                .onFailure(fault -> {
                    if (fault instanceof UncheckedIOException) {
                        LOG.error("Cannot read another node's call. Do all nodes run the same release?", fault);
                    }
                    request.response()
                            .setStatusCode(403)
                            .end(PeerToken.refusal().getMessage() + "\n")
                            .onComplete(sent -> request.connection().close());
                });
    }

    private Future<Response> run(Request asked) {
        return Future.succeededFuture(node)
                .compose(asked.call::run)
                .map(answer -> new Response(
                        asked.number, peers.codec().writeAnswer(asked.call, NodeCall.class, answer), null, "", null))
                .otherwise(fault -> {
                    if (fault instanceof ApiException refusal) {
                        return new Response(
                                asked.number,
                                null,
                                refusal.code(),
                                refusal.getMessage(),
                                refusal instanceof ShardAway away ? away.shard() : null);
                    }
                    LOG.error("Another node's call failed", fault);
                    return new Response(
                            asked.number,
                            null,
                            ErrorCode.INTERNAL_FAILURE,
                            "The node " + node.self().address() + " failed. Its log has the details.",
                            null);
                });
    }
}
