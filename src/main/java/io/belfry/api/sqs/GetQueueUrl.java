package io.belfry.api.sqs;

import static java.util.Objects.requireNonNullElse;

import io.belfry.api.Access;
import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.broker.queue.QueueInfo;
import io.belfry.broker.queue.Queues;
import io.belfry.common.wire.Result;
import io.belfry.model.Arn;
import io.vertx.core.Future;

final class GetQueueUrl implements Action {
    @Override
    public Future<Result> handle(Call call) {
        String account = requireNonNullElse(
                call.params().text("QueueOwnerAWSAccountId"), call.caller().account());
        Arn arn = Arn.of("sqs", call.caller().region(), account, Sqs.required(call.params(), "QueueName"));
        QueueInfo queue = call.catalog().queues().get(arn);
        if (queue == null) {
            throw Queues.noSuchQueue();
        }
        Sqs.authorized(call, "sqs:GetQueueUrl", Access.Reach.SHAREABLE_AND_ROOT, queue);
        return Future.succeededFuture(out -> out.text("QueueUrl", Sqs.urlOf(call, arn)));
    }
}
