package io.belfry.api.sqs;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.broker.queue.MoveTask;
import io.belfry.common.wire.Result;
import io.belfry.model.Arn;
import io.belfry.model.ErrorCode;
import io.vertx.core.Future;

final class CancelMessageMoveTask implements Action {
    @Override
    public Future<Result> handle(Call call) {
        TaskHandle handle = TaskHandle.parse(Sqs.required(call.params(), "TaskHandle"));
        Arn source = Sqs.queueByArn(call, "SourceArn", handle.sourceArn(), "sqs:CancelMessageMoveTask")
                .arn();
        return call.shards().ask(source, state -> {
            MoveTask task = state.queues().require(source).moveTasks().cancel(handle.number());
            if (task == null) {
                throw ErrorCode.SQS_RESOURCE_NOT_FOUND.with("Task does not exist.");
            }
            return out -> out.number("ApproximateNumberOfMessagesMoved", task.moved());
        });
    }
}
