package io.belfry.broker.backup;

import io.belfry.broker.shard.Shards;
import io.belfry.model.ErrorCode;
import io.belfry.storage.Snapshot;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BrokenBarrierException;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Takes snapshots of all shards at one moment. Each shard takes its own and then waits for the others, so no message
 * passes from a shard that is done to one that is not. Together the snapshots are what a crash at that moment would
 * leave, and outboxes recover from that.
 */
final class ShardSnapshots {
    private ShardSnapshots() {}

    /**
     * This blocks. Two calls must not overlap, or some shards could wait for one call and some for the other.
     *
     * @param maxPause the longest that a shard is held up
     */
    static List<Snapshot> take(Shards shards, IntFunction<Snapshot> snapshotOf, Duration maxPause) {
        int count = shards.catalog().shardCount();
        CyclicBarrier all = new CyclicBarrier(count);
        Map<Integer, Snapshot> taken = new ConcurrentSkipListMap<>();
        List<Future<Boolean>> arrivals = IntStream.range(0, count)
                .mapToObj(shard -> shards.ask(shard, state -> {
                    taken.put(shard, snapshotOf.apply(shard));
                    return awaitOthers(all, maxPause);
                }))
                .toList();
        Future.join(arrivals).otherwiseEmpty().await();
        if (!arrivals.stream().allMatch(each -> each.succeeded() && each.result())) {
            taken.values().forEach(Snapshot::close);
            throw ErrorCode.SERVICE_UNAVAILABLE.with(
                    "A shard is too busy for a backup, or cannot use its store. Try again.");
        }
        return List.copyOf(taken.values());
    }

    private static boolean awaitOthers(CyclicBarrier all, Duration maxPause) {
        try {
            all.await(maxPause.toMillis(), TimeUnit.MILLISECONDS);
            return true;
        } catch (BrokenBarrierException | TimeoutException late) {
            return false;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
