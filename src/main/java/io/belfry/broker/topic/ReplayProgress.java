package io.belfry.broker.topic;

import io.belfry.common.model.StoredEnum;
import org.jspecify.annotations.Nullable;

/** How far a subscription's replay has come: the position in the archive to read from next. */
public record ReplayProgress(Status status, long nextTime, long nextNumber) {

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

    static @Nullable ReplayProgress startOf(@Nullable ReplayPolicy policy) {
        return policy == null ? null : new ReplayProgress(Status.PENDING, policy.startMillis(), 0);
    }

    boolean isRunning() {
        return status == Status.PENDING || status == Status.IN_PROGRESS;
    }

    ReplayProgress with(Status changed) {
        return new ReplayProgress(changed, nextTime, nextNumber);
    }
}
