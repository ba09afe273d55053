package io.belfry.cluster;

import io.belfry.broker.shard.ShardAway;
import io.belfry.broker.shard.ShardHost;
import io.belfry.model.ApiException;
import io.belfry.model.Clock;
import io.belfry.model.ErrorCode;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.io.UncheckedIOException;
import java.util.function.Function;
import java.util.function.Supplier;

/** Takes work to the node that owns a shard, and waits while the shard is between two owners. */
final class OwnerRouter {
    /** How long work waits for its shard to find an owner. An SDK's three tries then outlast a node's death. */
    private static final long HOLD_MILLIS = 5000;

    private static final long RETRY_MILLIS = 40;

    private final Vertx vertx;
    private final Clock clock;
    private final ShardHost host;
    private final Membership membership;

    OwnerRouter(Vertx vertx, Clock clock, ShardHost host, Membership membership) {
        this.vertx = vertx;
        this.clock = clock;
        this.host = host;
        this.membership = membership;
    }

    /**
     * Runs the work here or at the owner. It is tried again only if it certainly did not begin.
     *
     * @param here for when this node has the shard
     * @param there for when another has it
     */
    <T> Future<T> route(int shard, Supplier<Future<T>> here, Function<Member, Future<T>> there) {
        Promise<T> outcome = Promise.promise();
        attempt(shard, here, there, clock.monotonicMillis() + HOLD_MILLIS, outcome);
        return outcome.future();
    }

    private <T> void attempt(
            int shard, Supplier<Future<T>> here, Function<Member, Future<T>> there, long deadline, Promise<T> outcome) {
        Member owner = membership.assignment().ownerOf(shard);
        Future<T> attempt = host.isHere(shard)
                ? here.get()
                : owner == null || owner.equals(membership.self())
                        ? Future.failedFuture(new ShardAway(shard))
                        : there.apply(owner);
        attempt.onComplete(outcome::complete, fault -> {
            boolean notBegun = fault instanceof ShardAway || fault instanceof Peers.Unreachable;
            if (notBegun && clock.monotonicMillis() < deadline && !host.isClosed()) {
                vertx.setTimer(RETRY_MILLIS, later -> attempt(shard, here, there, deadline, outcome));
            } else if (notBegun) {
                outcome.fail(ErrorCode.SERVICE_UNAVAILABLE.with(String.valueOf(fault.getMessage())));
            } else if (fault instanceof ApiException || fault instanceof UncheckedIOException) {
                outcome.fail(fault);
            } else {
                outcome.fail(
                        ErrorCode.SERVICE_UNAVAILABLE.with(
                                "The node with this resource went away, so the request may or may not have taken effect. Try again."));
            }
        });
    }
}
