package io.belfry.delivery.lambda;

import io.belfry.config.FunctionConfig;
import io.belfry.model.Clock;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A local function's processes. They start when there is work, and each runs one invocation at a time. */
final class ProcessPool implements Invoker {
    private static final Logger LOG = LoggerFactory.getLogger(ProcessPool.class);
    private static final long PAUSE_AFTER_FAILED_START_MILLIS = 1000;

    private final Vertx vertx;
    private final FunctionConfig function;
    private final Launcher launcher;
    private final Clock clock;
    private final Deque<Job> waiting = new ArrayDeque<>();
    private final Set<FunctionProcess> all = new HashSet<>();

    /** The last to finish is the first to be used, so that spare processes stay idle and end. */
    private final Deque<FunctionProcess> idle = new ArrayDeque<>();

    /**
     * One starts at a time. Runtimes expect a machine of their own: AWS's for Java unpacks a library to a fixed path, and
     * two that do so at once crash.
     */
    private @Nullable FunctionProcess starting;

    private boolean lastStartFailed;
    private boolean pausing;
    private boolean closed;

    record Job(Invocation invocation, Promise<InvocationResult> result) {}

    ProcessPool(Vertx vertx, FunctionConfig function, Launcher launcher, Clock clock) {
        this.vertx = vertx;
        this.function = function;
        this.launcher = launcher;
        this.clock = clock;
    }

    @Override
    public Future<InvocationResult> invoke(Invocation invocation) {
        Job job = new Job(invocation, Promise.promise());
        waiting.add(job);
        assign();
        return job.result.future();
    }

    @Override
    public Future<?> close() {
        closed = true;
        return Future.join(all.stream().map(FunctionProcess::kill).toList());
    }

    void onIdle(FunctionProcess process) {
        if (process.equals(starting)) {
            starting = null;
            lastStartFailed = false;
        }
        idle.push(process);
        assign();
    }

    /** Called when a process closes its poll without having been given an event. */
    void onPollClosed(FunctionProcess process) {
        idle.remove(process);
    }

    void onEnded(FunctionProcess process, InvocationResult.Faulted why) {
        all.remove(process);
        idle.remove(process);
        if (process.equals(starting)) {
            starting = null;
            // It has had no event yet, so its error cannot quote a message.
            LOG.warn(
                    "{}: {}",
                    function.name(),
                    why.outcome(function).worded(false).reason());
            pauseStarts();
            // One failure may be chance. After two, if no process works, the waiting events would wait for ever.
            boolean hopeless = lastStartFailed && all.isEmpty();
            lastStartFailed = true;
            if (hopeless) {
                List<Job> failed = List.copyOf(waiting);
                waiting.clear();
                failed.forEach(job -> job.result.complete(why));
            }
        }
        assign();
    }

    private void pauseStarts() {
        pausing = true;
        vertx.setTimer(PAUSE_AFTER_FAILED_START_MILLIS, timer -> {
            pausing = false;
            assign();
        });
    }

    private void assign() {
        while (!closed && !waiting.isEmpty() && !idle.isEmpty()) {
            idle.pop().run(waiting.remove());
        }
        if (mayStart() && !waiting.isEmpty()) {
            FunctionProcess process = new FunctionProcess(vertx, function, this, clock);
            all.add(process);
            starting = process;
            process.start(launcher);
        }
    }

    private boolean mayStart() {
        return !closed && !pausing && starting == null && all.size() < function.concurrency();
    }
}
