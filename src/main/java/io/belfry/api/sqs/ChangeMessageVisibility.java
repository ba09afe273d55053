package io.belfry.api.sqs;

import io.belfry.api.Access;
import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.common.wire.Result;
import io.belfry.model.Arn;
import io.vertx.core.Future;

final class ChangeMessageVisibility implements Action {
    static final String PERMISSION = "sqs:ChangeMessageVisibility";

    @Override
    public Future<Result> handle(Call call) {
        Arn arn = Sqs.queue(call, PERMISSION, Access.Reach.SHAREABLE).arn();
        BatchEntries.Work work = new ReceiptWork(call, call.params(), false).changeVisibility(call.params());
        return call.shards().ask(arn, state -> work.applyTo(state.queues().require(arn)));
    }
}
