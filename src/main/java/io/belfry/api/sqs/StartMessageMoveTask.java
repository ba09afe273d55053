package io.belfry.api.sqs;

import static java.util.Objects.requireNonNullElse;

import io.belfry.api.Access;
import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.api.KmsAccess;
import io.belfry.broker.queue.MoveTask;
import io.belfry.broker.queue.QueueInfo;
import io.belfry.broker.queue.QueueLimits;
import io.belfry.broker.resend.Initiator;
import io.belfry.common.wire.Result;
import io.belfry.model.Arn;
import io.belfry.model.ErrorCode;
import io.vertx.core.Future;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

final class StartMessageMoveTask implements Action {
    private static final String RATE = "MaxNumberOfMessagesPerSecond";

    @Override
    public Future<Result> handle(Call call) {
        QueueInfo from =
                Sqs.queueByArn(call, "SourceArn", Sqs.required(call.params(), "SourceArn"), "sqs:StartMessageMoveTask");
        Sqs.authorized(call, "sqs:ReceiveMessage", Access.Reach.OWNER, from);
        Sqs.authorized(call, DeleteMessage.PERMISSION, Access.Reach.OWNER, from);
        Arn source = from.arn();
        List<QueueInfo> sourceQueues = List.copyOf(call.catalog().queues().referringTo(source, ""));
        if (sourceQueues.isEmpty()) {
            throw ErrorCode.INVALID_PARAMETER_VALUE.with("Source queue must be configured as a Dead Letter Queue.");
        }
        Arn destination = destination(call, source);
        if (destination == null) {
            sourceQueues.forEach(origin -> Sqs.authorized(call, SendMessage.PERMISSION, Access.Reach.OWNER, origin));
        }
        Integer rate = call.params().integer(RATE);
        if (rate != null && (rate < 1 || rate > QueueLimits.MAX_MOVES_PER_SECOND)) {
            throw ErrorCode.INVALID_PARAMETER_VALUE.with("Value for parameter " + RATE
                    + " is invalid. Reason: Must be between 1 and " + QueueLimits.MAX_MOVES_PER_SECOND + ".");
        }
        Initiator initiator = call.permit().who().asInitiator();
        return checkKmsKeys(call, source, sourceQueues, destination)
                .compose(allowed -> call.shards().ask(source, state -> {
                    MoveTask task = state.queues()
                            .require(source)
                            .moveTasks()
                            .start(destination, requireNonNullElse(rate, 0), initiator);
                    return out -> out.text("TaskHandle", TaskHandle.of(source, task));
                }));
    }

    /**
     * Refuses at once a caller who could not use the KMS keys that the queues have now. The task itself judges each
     * message's own key when it moves the message.
     */
    private static Future<?> checkKmsKeys(
            Call call, Arn source, List<QueueInfo> sourceQueues, @Nullable Arn destination) {
        List<Arn> origins = sourceQueues.stream().map(QueueInfo::arn).toList();
        Stream<Future<?>> reads = Stream.concat(Stream.of(source), origins.stream())
                .map(queue -> KmsAccess.toRead(call, queue, kmsKeyOf(call, queue)));
        Stream<Future<?>> writes = (destination == null ? origins : List.of(destination))
                .stream()
                        .map(queue -> KmsAccess.writing(
                                call, queue, kmsKeyOf(call, queue), keyWrap -> Future.succeededFuture()));
        return Future.all(Stream.concat(reads, writes).toList());
    }

    private static @Nullable String kmsKeyOf(Call call, Arn arn) {
        QueueInfo queue = call.catalog().queues().get(arn);
        return queue == null ? null : queue.settings().encryption().kmsKeyId();
    }

    private static @Nullable Arn destination(Call call, Arn source) {
        String text = call.params().text("DestinationArn");
        if (text == null || text.isEmpty()) {
            return null;
        }
        Arn destination = Sqs.queueByArn(call, "DestinationArn", text, SendMessage.PERMISSION)
                .arn();
        if (destination.equals(source) || destination.isFifo() != source.isFifo()) {
            throw Sqs.invalid(
                    "DestinationArn", text, "The destination must be another queue of the same type as the source.");
        }
        return destination;
    }
}
