package io.belfry.delivery.lambda;

import io.vertx.core.Future;
import org.jspecify.annotations.Nullable;

/** Runs a function, at most as many times at once as its concurrency allows. It is used from one event loop. */
public interface Invoker {
    /** The future never fails. It never completes if the server stops first. */
    Future<InvocationResult> invoke(Invocation invocation);

    /** Completes once nothing of the function is left running on this machine. */
    default Future<?> close() {
        return Future.succeededFuture();
    }

    /**
     * @param keyed whether a KMS key protects what is in the event
     * @param qualifier the version or alias that was asked for
     * @param needsReply whether the caller reads what the function returns
     */
    record Invocation(
            byte[] event,
            boolean keyed,
            @Nullable String qualifier,
            @Nullable String traceHeader,
            boolean needsReply) {}
}
