package io.belfry.cluster;

import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs one gathering of all nodes' meters at a time, since an older reading must never follow a newer one. Callers who
 * ask while one is under way share the next.
 */
final class MeterGathering {
    private final Supplier<CompletableFuture<?>> gather;
    private CompletableFuture<?> latest = CompletableFuture.completedFuture(true);
    private @Nullable CompletableFuture<?> notYetBegun;

    MeterGathering(Supplier<CompletableFuture<?>> gather) {
        this.gather = gather;
    }

    /** Completes when a gathering that began after this call has ended. */
    synchronized CompletableFuture<?> next() {
        if (notYetBegun == null) {
            latest = latest.handle((done, failed) -> true).thenComposeAsync(ended -> begin());
            notYetBegun = latest;
        }
        return notYetBegun;
    }

    private CompletableFuture<?> begin() {
        synchronized (this) {
            notYetBegun = null;
        }
        return gather.get();
    }
}
