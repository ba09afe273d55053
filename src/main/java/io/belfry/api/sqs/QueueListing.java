package io.belfry.api.sqs;

import static java.util.Objects.requireNonNullElse;

import io.belfry.api.Call;
import io.belfry.api.Page;
import io.belfry.broker.queue.QueueInfo;
import io.belfry.model.Arn;
import io.belfry.model.ErrorCode;
import java.util.Collection;
import java.util.function.Function;

/** A page of queue URLs from one account and region. */
final class QueueListing {
    private static final int MAX_RESULTS = 1000;

    private QueueListing() {}

    /** As on AWS, only a caller that gives MaxResults gets a token. */
    static Page<String> page(Call call, String arnPrefix, Function<String, Collection<QueueInfo>> queuesFrom) {
        Integer size = Sqs.bounded(
                call.params(), "MaxResults", 1, MAX_RESULTS, "MaxResults must be an integer between 1 and 1000.");
        String from = Page.positionIn(
                call.params().text("NextToken"),
                arnPrefix,
                () -> ErrorCode.INVALID_PARAMETER_VALUE.with("Invalid NextToken value."));
        Page<QueueInfo> page = Page.of(
                queuesFrom.apply(from).iterator(),
                requireNonNullElse(size, MAX_RESULTS),
                queue -> queue.arn().toString());
        return new Page<>(
                page.items().stream().map(queue -> Sqs.urlOf(call, queue.arn())).toList(),
                size == null ? null : page.nextToken());
    }

    /** The ARN prefix of all queues in this queue's account and region. */
    static String accountPrefixOf(Arn queue) {
        return Arn.of("sqs", queue.region(), queue.account(), "").toString();
    }
}
