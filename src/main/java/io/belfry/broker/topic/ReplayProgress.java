package io.belfry.broker.topic;

import org.jspecify.annotations.Nullable;

/** How far a subscription's replay has come: the position in the archive to read from next. */
public record ReplayProgress(Status status, long nextTime, long nextNumber) {

    /** The order is stored: add new ones at the end. */
    public enum Status {
        PENDING("Pending"),
        IN_PROGRESS("In progress"),
        COMPLETED("Completed"),
        FAILED("Failed");

        private final String awsName;

        Status(String awsName) {
            this.awsName = awsName;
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
