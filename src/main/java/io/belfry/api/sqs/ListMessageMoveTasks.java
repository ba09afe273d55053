package io.belfry.api.sqs;

import static java.util.Objects.requireNonNullElse;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.broker.queue.MoveTask;
import io.belfry.broker.queue.MoveTasks;
import io.belfry.common.wire.ListField;
import io.belfry.common.wire.Output;
import io.belfry.common.wire.Result;
import io.belfry.model.Arn;
import io.vertx.core.Future;
import java.util.List;
import java.util.Objects;

final class ListMessageMoveTasks implements Action {
    private static final ListField RESULTS = ListField.flat("Results", "ListMessageMoveTasksResultEntry");

    @Override
    public Future<Result> handle(Call call) {
        Arn source = Sqs.queueByArn(
                        call, "SourceArn", Sqs.required(call.params(), "SourceArn"), "sqs:ListMessageMoveTasks")
                .arn();
        Integer most = Sqs.bounded(
                call.params(), "MaxResults", 1, MoveTasks.REMEMBERED, "Must be between 1 and 10, if provided.");
        return call.shards().ask(source, state -> {
            List<MoveTask> tasks = state.queues().require(source).moveTasks().newest(requireNonNullElse(most, 1));
            return out -> out.structs(RESULTS, tasks, (entry, task) -> write(entry, source, task));
        });
    }

    private static void write(Output out, Arn source, MoveTask task) {
        out.text("TaskHandle", task.status() == MoveTask.Status.RUNNING ? TaskHandle.of(source, task) : null);
        out.text("Status", task.status().name());
        out.text("SourceArn", source.toString());
        out.text("DestinationArn", Objects.toString(task.destination(), null));
        if (task.perSecond() > 0) {
            out.number("MaxNumberOfMessagesPerSecond", task.perSecond());
        }
        out.number("ApproximateNumberOfMessagesMoved", task.moved());
        out.number("ApproximateNumberOfMessagesToMove", task.toMove());
        out.text("FailureReason", task.failure());
        out.number("StartedTimestamp", task.startedAtMillis());
    }
}
