package io.belfry.api.admin;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs long work as a series of short steps, so that a shard can serve other callers in between. */
final class Slices {
    private Slices() {}

    /** Each step gives the position for the next, or null when it is done. */
    static <P> Future<Void> untilNull(P start, Function<P, Future<@Nullable P>> step) {
        Promise<Void> done = Promise.promise();
        next(start, step, done);
        return done.future();
    }

    /** Works on one item after another, until the work returns false. */
    static <T> Future<Void> each(List<T> items, Function<T, Future<Boolean>> work) {
        return untilNull(
                0,
                index -> index == items.size()
                        ? Future.<@Nullable Integer>succeededFuture()
                        : work.apply(items.get(index)).map(goOn -> goOn ? index + 1 : items.size()));
    }

    private static <P> void next(@Nullable P position, Function<P, Future<@Nullable P>> step, Promise<Void> done) {
        if (position == null) {
            done.complete();
        } else {
            // The step runs inside a future, so that an exception fails the work instead of leaving the caller waiting.
            Future.succeededFuture(position)
                    .compose(step)
                    .onComplete(following -> next(following, step, done), done::fail);
        }
    }
}
