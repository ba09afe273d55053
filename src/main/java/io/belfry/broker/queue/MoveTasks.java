package io.belfry.broker.queue;

import io.belfry.broker.kms.KmsRefusal;
import io.belfry.broker.queue.MoveTask.Status;
import io.belfry.broker.state.Pace;
import io.belfry.broker.state.ShardContext;
import io.belfry.broker.state.Timers;
import io.belfry.common.model.Arn;
import io.belfry.common.model.ErrorCode;
import io.belfry.common.model.Ids;
import io.belfry.storage.Kind;
import io.belfry.storage.StoreKeys;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One dead-letter queue's move tasks: at most one that runs, and the last few that ended. */
public final class MoveTasks {
    public static final int REMEMBERED = 10;

    private final ShardContext context;
    private final QueueRouter router;
    private final Queue source;
    private final byte[] prefix;
    private final Timers.Timer timer;
    private final Pace pace = new Pace();
    /** Newest first. */
    private final Deque<MoveTask> tasks = new ArrayDeque<>(0);

    MoveTasks(ShardContext context, QueueRouter router, long queueId, Queue source) {
        this.context = context;
        this.router = router;
        this.source = source;
        this.prefix = Kind.MOVE_TASK.key(queueId);
        this.timer = context.timers().create(this::work);
    }

    void restore(MoveTask task) {
        tasks.addFirst(task);
        timer.noLaterThan(context.now());
    }

    public List<MoveTask> newest(int count) {
        return tasks.stream().limit(count).toList();
    }

    public MoveTask start(@Nullable Arn destination, int perSecond) {
        if (running() != null) {
            throw ErrorCode.INVALID_PARAMETER_VALUE.with(
                    "There is already a task running. Only one active task is allowed for a source queue arn at a given time.");
        }
        if (tasks.size() == REMEMBERED) {
            context.transaction().delete(keyOf(tasks.removeLast()));
        }
        long toMove = source.counts().visible();
        MoveTask task = new MoveTask(
                context.nextNumber(), destination, perSecond, context.wallTime(), toMove, 0, Status.RUNNING, null);
        context.transaction().put(keyOf(task), task.encode());
        restore(task);
        return task;
    }

    /** Null if there is no such task. */
    public @Nullable MoveTask cancel(long number) {
        MoveTask task = running();
        if (task != null && task.number() == number) {
            replace(task.progressed(task.moved(), Status.CANCELLED, null));
            return task;
        }
        if (tasks.stream().anyMatch(ended -> ended.number() == number)) {
            throw ErrorCode.INVALID_PARAMETER_VALUE.with("Only active tasks can be cancelled.");
        }
        return null;
    }

    void destroy() {
        timer.cancel();
        tasks.forEach(task -> context.transaction().delete(keyOf(task)));
    }

    private void work() {
        MoveTask task = running();
        if (task == null) {
            return;
        }
        BooleanSupplier room = context.roomForCopies();
        for (long moved = task.moved(); ; moved++) {
            QueueEntry entry = moved < task.toMove() ? source.oldest() : null;
            if (entry == null) {
                replace(task.progressed(moved, Status.COMPLETED, null));
                return;
            }
            // An expired message is left to the queue, which drops it at the end of the turn.
            boolean expired = entry.expiresAt(source.info().settings()) <= context.now();
            if (expired
                    || moved - task.moved() == ShardContext.SLICE
                    || !room.getAsBoolean()
                    || !pace.tryStart(context.now(), task.perSecond())) {
                replace(task.progressed(moved, Status.RUNNING, null));
                timer.noLaterThan(Math.max(context.now(), pace.nextStart()));
                return;
            }
            Arn destination = task.destination() == null ? entry.header.deadLetterSource() : task.destination();
            QueueInfo target = destination == null ? null : router.find(destination);
            if (destination == null || target == null) {
                String failure =
                        destination == null ? "CouldNotDetermineMessageSource" : ErrorCode.QUEUE_DOES_NOT_EXIST.code();
                replace(task.progressed(moved, Status.FAILED, failure));
                return;
            }
            KmsRefusal refusal = QueueEncryption.refusalToMove(router.kmsCipher(), entry.header, target);
            if (refusal != null) {
                replace(task.progressed(
                        moved, Status.FAILED, refusal.at(destination).code().code()));
                return;
            }
            source.removeOldest();
            CopyHeader header = entry.header.moved(Ids.random(context.random()), context.wallTime());
            router.send(new QueueCopy(
                    entry.bodyId,
                    destination,
                    header,
                    0,
                    new QueueCopy.FromQueue(source.info().arn())));
        }
    }

    private @Nullable MoveTask running() {
        MoveTask newest = tasks.peekFirst();
        return newest != null && newest.status() == Status.RUNNING ? newest : null;
    }

    private void replace(MoveTask newest) {
        tasks.removeFirst();
        tasks.addFirst(newest);
        context.transaction().put(keyOf(newest), newest.encode());
    }

    private byte[] keyOf(MoveTask task) {
        return StoreKeys.append(prefix, task.number());
    }
}
