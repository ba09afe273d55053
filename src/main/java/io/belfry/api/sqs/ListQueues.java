package io.belfry.api.sqs;

import static java.util.Objects.requireNonNullElse;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.api.Page;
import io.belfry.common.wire.ListField;
import io.belfry.common.wire.Result;
import io.vertx.core.Future;

final class ListQueues implements Action {
    private static final ListField URLS = ListField.flat("QueueUrls", "QueueUrl");

    @Override
    public Future<Result> handle(Call call) {
        Sqs.refuseOnQueuePath(call);
        String prefix = requireNonNullElse(call.params().text("QueueNamePrefix"), "");
        String start = call.caller().own("sqs", prefix).toString();
        Page<String> page =
                QueueListing.page(call, start, from -> call.catalog().queues().list(start, from));
        return Future.succeededFuture(out -> {
            if (!page.items().isEmpty()) {
                out.texts(URLS, page.items());
            }
            out.text("NextToken", page.nextToken());
        });
    }
}
