package io.belfry.server.eventsource;

import io.belfry.common.model.InvalidDocumentException;
import io.belfry.config.FunctionConfig;
import io.belfry.delivery.lambda.InvocationResult;
import io.belfry.delivery.lambda.Invoker;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Messages on their way through a function. Their leases are renewed until it has answered. Only those that it handled
 * are deleted; the others come back when their lease ends, and so meet the queue's redrive policy.
 */
final class InvocationBatch {
    /** Lambda's limit for an event, less the document around the records. */
    private static final int MAX_BYTES = (6 << 20) - 64;

    private final Vertx vertx;
    private final SourceQueue queue;
    private final FunctionConfig function;
    private final FunctionConfig.Feed feed;
    private final int leaseSeconds;
    private final List<SqsRecord> records = new ArrayList<>();

    /** The FIFO groups in which a message failed. Their later messages stay too, so that the order holds. */
    private final Set<String> stoppedGroups = new HashSet<>();

    private long bytes;
    private boolean keyed;
    private long renewal = -1;

    InvocationBatch(Vertx vertx, SourceQueue queue, FunctionConfig function, FunctionConfig.Feed feed) {
        this.function = function;
        this.vertx = vertx;
        this.queue = queue;
        this.feed = feed;
        this.leaseSeconds = queue.leaseSeconds();
    }

    boolean isEmpty() {
        return records.isEmpty();
    }

    boolean isFull() {
        return records.size() >= feed.batchSize() || bytes >= MAX_BYTES;
    }

    /** Gives how many messages came. */
    Future<Integer> receive(int waitSeconds) {
        return queue.receive(feed.batchSize() - records.size(), waitSeconds, leaseSeconds)
                .map(received -> {
                    if (records.isEmpty() && !received.isEmpty()) {
                        renewal = vertx.setPeriodic(
                                1000L * leaseSeconds / 3, timer -> queue.extend(records, leaseSeconds));
                    }
                    records.addAll(received);
                    received.forEach(record -> bytes += record.json().length);
                    return received.size();
                });
    }

    Future<?> run(Invoker invoker, Consumer<String> complain) {
        return queue.isKeyed().compose(answer -> {
            keyed = answer;
            return runRest(invoker, complain);
        });
    }

    /** Takes as many invocations, one after the other, as the size of the messages calls for. */
    private Future<?> runRest(Invoker invoker, Consumer<String> complain) {
        if (records.isEmpty()) {
            vertx.cancelTimer(renewal);
            return Future.succeededFuture();
        }
        List<SqsRecord> part = firstPart();
        return invoker.invoke(new Invoker.Invocation(SqsRecord.event(part), keyed, null, null, true))
                .compose(result -> {
                    records.subList(0, part.size()).clear();
                    List<SqsRecord> handled = handled(part, failedIn(result, part, complain));
                    records.removeIf(record -> stoppedGroups.contains(record.group()));
                    return queue.delete(handled)
                            .onFailure(fault -> complain.accept("cannot delete: " + fault.getMessage()));
                })
                .transform(done -> runRest(invoker, complain));
    }

    private List<SqsRecord> firstPart() {
        int count = 1;
        for (long size = records.get(0).json().length; count < records.size(); count++) {
            size += records.get(count).json().length + 1;
            if (size > MAX_BYTES) {
                break;
            }
        }
        return List.copyOf(records.subList(0, count));
    }

    private Set<String> failedIn(InvocationResult result, List<SqsRecord> part, Consumer<String> complain) {
        Set<String> all = part.stream().map(SqsRecord::id).collect(Collectors.toSet());
        if (result instanceof InvocationResult.Failure failure) {
            complain.accept(failure.outcome(function).worded(keyed).reason());
            return all;
        }
        try {
            return feed.partialFailures()
                    ? BatchFailures.in(
                            ((InvocationResult.Returned) result).reply().toString(), all)
                    : Set.of();
        } catch (InvalidDocumentException e) {
            complain.accept(e.getMessage());
            return all;
        }
    }

    private List<SqsRecord> handled(List<SqsRecord> part, Set<String> failed) {
        List<SqsRecord> handled = new ArrayList<>();
        for (SqsRecord record : part) {
            if (!failed.contains(record.id()) && !stoppedGroups.contains(record.group())) {
                handled.add(record);
            } else if (record.group() != null) {
                stoppedGroups.add(record.group());
            }
        }
        return handled;
    }
}
