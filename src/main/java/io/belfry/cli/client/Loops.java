package io.belfry.cli.client;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Loops of asynchronous steps on one event loop. They do not nest futures, so they can run for ever. */
public final class Loops {
    private Loops() {}

    /** Runs that many loops side by side. Each repeats its step until the step gives null, or fails. */
    public static Future<Void> repeat(int loops, IntFunction<@Nullable Future<?>> step) {
        List<Future<Void>> running = new ArrayList<>();
        for (int loop = 0; loop < loops; loop++) {
            int index = loop;
            Promise<Void> done = Promise.promise();
            next(() -> step.apply(index), done);
            running.add(done.future());
        }
        return Future.all(running).mapEmpty();
    }

    /** Runs the step for each index from 0, at most {@code width} at a time. */
    public static Future<Void> forEach(int count, int width, IntFunction<Future<?>> step) {
        AtomicInteger next = new AtomicInteger();
        return repeat(width, loop -> next.get() < count ? step.apply(next.getAndIncrement()) : null);
    }

    /** Starts the work on an event loop, so that all its callbacks run there too. */
    public static <T> Future<T> onEventLoop(Vertx vertx, Supplier<Future<T>> work) {
        Promise<Void> there = Promise.promise();
        Future<T> result = there.future().compose(nothing -> work.get());
        vertx.runOnContext(there::complete);
        return result;
    }

    private static void next(Supplier<@Nullable Future<?>> step, Promise<Void> done) {
        Future<?> current = step.get();
        while (current != null && current.succeeded()) {
            current = step.get();
        }
        if (current == null) {
            done.complete();
        } else {
            current.onComplete(result -> next(step, done), done::fail);
        }
    }
}
