package io.belfry.api.sqs;

import io.belfry.api.Access;
import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.common.wire.Params;
import io.belfry.common.wire.Result;
import io.belfry.model.Arn;
import io.vertx.core.Future;
import java.util.List;

final class DeleteMessageBatch implements Action {
    private static final BatchEntries BATCH = new BatchEntries("DeleteMessageBatch");

    @Override
    public Future<Result> handle(Call call) {
        Arn arn = Sqs.queue(call, DeleteMessage.PERMISSION, Access.Reach.SHAREABLE)
                .arn();
        List<Params> entries = BATCH.entries(call.params());
        return BATCH.run(call, arn, entries, index -> new ReceiptWork(call, entries.get(index), true).delete());
    }
}
