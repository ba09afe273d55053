package io.belfry.delivery.provider;

import io.belfry.broker.shard.Mailbox;
import io.vertx.core.Future;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A thread pool for a provider whose client blocks. When one task finds the provider unreachable, the queued tasks fail
 * too. Otherwise each would wait for its own timeout, and hold capacity that other protocols' deliveries need.
 */
public final class Workers implements AutoCloseable {
    private final ThreadPoolExecutor threads;
    private volatile @Nullable IOException latestOutage;

    /**
     * A call to the provider. It throws if the provider is unreachable, and returns normally if only this message is
     * refused.
     */
    @FunctionalInterface
    public interface Work<T> {
        T run() throws IOException, InterruptedException;
    }

    public Workers(String name, int count) {
        threads = new ThreadPoolExecutor(count, count, 1, TimeUnit.MINUTES, new LinkedBlockingQueue<>(), daemons(name));
        threads.allowCoreThreadTimeOut(true);
    }

    public static ThreadFactory daemons(String name) {
        return task -> {
            Thread thread = new Thread(task, name);
            thread.setDaemon(true);
            return thread;
        };
    }

    public <T> Future<T> run(Work<T> work) {
        IOException known = latestOutage;
        CompletableFuture<T> result = new CompletableFuture<>();
        threads.execute(() -> {
            IOException outage = latestOutage;
            if (outage != null && !outage.equals(known)) {
                result.completeExceptionally(outage);
                return;
            }
            try {
                result.complete(work.run());
            } catch (IOException e) {
                latestOutage = e;
                result.completeExceptionally(e);
            } catch (InterruptedException | RuntimeException | LinkageError e) {
                // A LinkageError means that an optional library is missing.
                result.completeExceptionally(e);
            }
        });
        return Mailbox.bringHere(result);
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }
}
