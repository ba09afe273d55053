package io.belfry.broker.queue;

import io.belfry.common.model.Arn;
import io.belfry.common.model.StoredEnum;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import org.jspecify.annotations.Nullable;

/**
 * A task that moves messages out of a dead-letter queue.
 *
 * @param destination null to return each message to the queue that it came from
 * @param perSecond 0 for no limit
 */
public record MoveTask(
        long number,
        @Nullable Arn destination,
        int perSecond,
        long startedAtMillis,
        long toMove,
        long moved,
        Status status,
        @Nullable String failure) {

    public enum Status implements StoredEnum {
        RUNNING(0),
        COMPLETED(1),
        CANCELLED(2),
        FAILED(3);

        private final int code;

        Status(int code) {
            this.code = code;
        }

        @Override
        public int code() {
            return code;
        }
    }

    static MoveTask decode(RecordReader in) {
        return new MoveTask(
                in.number(),
                in.optionalArn(),
                in.integer(),
                in.number(),
                in.number(),
                in.number(),
                in.choice(Status.values()),
                in.optionalText());
    }

    byte[] encode() {
        return new RecordWriter()
                .number(number)
                .optionalArn(destination)
                .number(perSecond)
                .number(startedAtMillis)
                .number(toMove)
                .number(moved)
                .choice(status)
                .optionalText(failure)
                .toBytes();
    }

    MoveTask progressed(long movedNow, Status statusNow, @Nullable String failureNow) {
        return new MoveTask(number, destination, perSecond, startedAtMillis, toMove, movedNow, statusNow, failureNow);
    }
}
