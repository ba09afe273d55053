package io.belfry.broker.topic;

import io.belfry.broker.resend.Initiator;
import io.belfry.broker.resend.ResendProgress;
import io.belfry.model.StoredEnum;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import org.jspecify.annotations.Nullable;

/**
 * How far a subscription's replay has come: the position in the archive to read from next.
 *
 * @param initiator who set the ReplayPolicy; null if format 1 stored it
 */
public record ReplayProgress(
        Status status,
        long nextTime,
        long nextNumber,
        @Nullable Initiator initiator) {

    public enum Status implements StoredEnum {
        PENDING(0, "Pending"),
        IN_PROGRESS(1, "In progress"),
        COMPLETED(2, "Completed"),
        FAILED(3, "Failed");

        private final int code;
        private final String awsName;

        Status(int code, String awsName) {
            this.code = code;
            this.awsName = awsName;
        }

        @Override
        public int code() {
            return code;
        }

        public String awsName() {
            return awsName;
        }
    }

    static @Nullable ReplayProgress startOf(@Nullable ReplayPolicy policy, Initiator initiator) {
        return policy == null ? null : new ReplayProgress(Status.PENDING, 0, 0, initiator);
    }

    boolean isRunning() {
        return status == Status.PENDING || status == Status.IN_PROGRESS;
    }

    ReplayProgress with(Status changed) {
        return new ReplayProgress(changed, nextTime, nextNumber, initiator);
    }

    static ReplayProgress read(RecordReader in) {
        return new ReplayProgress(in.choice(Status.values()), in.number(), in.number(), Initiator.addedTo(in));
    }

    void writeTo(RecordWriter out) {
        Initiator.add(out.choice(status).number(nextTime).number(nextNumber), initiator);
    }

    ResendProgress toResume() {
        return ResendProgress.at(ArchiveSource.position(nextTime, nextNumber));
    }

    ReplayProgress reached(ResendProgress progress) {
        Status reached = switch (progress.state()) {
            case RUNNING -> Status.IN_PROGRESS;
            case COMPLETED -> Status.COMPLETED;
            case STOPPED, CANCELLED -> Status.FAILED;
        };
        RecordReader cursor = new RecordReader(progress.cursor());
        return new ReplayProgress(reached, cursor.number(), cursor.number(), initiator);
    }
}
