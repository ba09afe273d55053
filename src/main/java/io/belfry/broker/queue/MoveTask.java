package io.belfry.broker.queue;

import static java.util.Objects.requireNonNullElse;

import io.belfry.broker.resend.Initiator;
import io.belfry.broker.resend.ResendProgress;
import io.belfry.common.crypto.Sealer;
import io.belfry.model.Arn;
import io.belfry.model.StoredEnum;
import io.belfry.storage.Field;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import org.jspecify.annotations.Nullable;

/**
 * A task that moves messages out of a dead-letter queue.
 *
 * @param number also bounds what it covers: messages that the shard numbered later are left alone
 * @param destination null to return each message to the queue that it came from
 * @param perSecond 0 for no limit
 * @param toMove how many messages were visible when it began
 * @param initiator null if format 1 stored the task
 */
public record MoveTask(
        long number,
        @Nullable Arn destination,
        int perSecond,
        long startedAtMillis,
        long toMove,
        @Nullable Initiator initiator,
        ResendProgress progress) {

    /** As AWS names them. */
    public enum Status implements StoredEnum {
        RUNNING(0),
        COMPLETED(1),
        CANCELLED(2),
        FAILED(3),
        CANCELLING(4);

        private final int code;

        Status(int code) {
            this.code = code;
        }

        @Override
        public int code() {
            return code;
        }

        @Override
        public int since() {
            return this == CANCELLING ? 2 : 1;
        }
    }

    static MoveTask decode(RecordReader in, Sealer sealer) {
        long number = in.number();
        Arn destination = in.optionalArn();
        int perSecond = in.integer();
        long startedAtMillis = in.number();
        long toMove = in.number();
        ResendProgress ofFormatOne = progressOf(in.number(), in.choice(Status.values()), in.optionalText());
        ResendProgress progress =
                in.added(Field.MOVE_PROGRESS, field -> ResendProgress.read(field, sealer), ofFormatOne);
        return new MoveTask(number, destination, perSecond, startedAtMillis, toMove, Initiator.addedTo(in), progress);
    }

    private static ResendProgress progressOf(long moved, Status status, @Nullable String failure) {
        ResendProgress.State state = switch (status) {
            case RUNNING -> ResendProgress.State.RUNNING;
            case COMPLETED -> ResendProgress.State.COMPLETED;
            case CANCELLED, CANCELLING -> ResendProgress.State.CANCELLED;
            case FAILED -> ResendProgress.State.STOPPED;
        };
        return new ResendProgress(state, moved, 0, 0, requireNonNullElse(failure, ""), new byte[0], 0, 0);
    }

    byte[] encode(Sealer sealer) {
        RecordWriter out = new RecordWriter()
                .number(number)
                .optionalArn(destination)
                .number(perSecond)
                .number(startedAtMillis)
                .number(toMove)
                .number(moved())
                .choice(status())
                .optionalText(null)
                .added(Field.MOVE_PROGRESS, progress, (field, it) -> it.writeTo(field, sealer));
        return Initiator.add(out, initiator).toBytes();
    }

    public long moved() {
        return progress.delivered();
    }

    /** A task that had to skip a message counts as failed, even though it moved all the others. */
    public Status status() {
        return switch (progress.state()) {
            case RUNNING -> Status.RUNNING;
            case COMPLETED -> progress.failed() == 0 ? Status.COMPLETED : Status.FAILED;
            case STOPPED -> progress.isOver() ? Status.FAILED : Status.RUNNING;
            case CANCELLED -> progress.isOver() ? Status.CANCELLED : Status.CANCELLING;
        };
    }

    public @Nullable String failure() {
        return status() == Status.FAILED ? progress.problem() : null;
    }

    MoveTask with(ResendProgress changed) {
        return new MoveTask(number, destination, perSecond, startedAtMillis, toMove, initiator, changed);
    }
}
