package io.belfry.api.sqs;

import io.belfry.api.Api;
import io.belfry.common.wire.Service;

/** Amazon SQS. */
public final class SqsApi {
    public static final Api API = Api.of(
            Service.SQS,
            new AddPermission(),
            new CancelMessageMoveTask(),
            new ChangeMessageVisibility(),
            new ChangeMessageVisibilityBatch(),
            new CreateQueue(),
            new DeleteMessage(),
            new DeleteMessageBatch(),
            new DeleteQueue(),
            new GetQueueAttributes(),
            new GetQueueUrl(),
            new ListDeadLetterSourceQueues(),
            new ListMessageMoveTasks(),
            new ListQueueTags(),
            new ListQueues(),
            new PurgeQueue(),
            new ReceiveMessage(),
            new RemovePermission(),
            new SendMessage(),
            new SendMessageBatch(),
            new SetQueueAttributes(),
            new StartMessageMoveTask(),
            new TagQueue(),
            new UntagQueue());

    private SqsApi() {}
}
