package io.belfry.api.sqs;

import io.belfry.api.Access;
import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.api.Page;
import io.belfry.common.wire.ListField;
import io.belfry.common.wire.Result;
import io.belfry.model.Arn;
import io.vertx.core.Future;

final class ListDeadLetterSourceQueues implements Action {
    private static final ListField URLS = ListField.flat("queueUrls", "QueueUrl");

    @Override
    public Future<Result> handle(Call call) {
        Arn arn = Sqs.queue(call, "sqs:ListDeadLetterSourceQueues", Access.Reach.SHAREABLE)
                .arn();
        Page<String> page = QueueListing.page(
                call,
                QueueListing.accountPrefixOf(arn),
                from -> call.catalog().queues().referringTo(arn, from));
        return Future.succeededFuture(out -> {
            out.texts(URLS, page.items());
            out.text("NextToken", page.nextToken());
        });
    }
}
