package io.belfry.broker.resend;

import io.belfry.broker.kms.KmsCaller;
import io.belfry.model.ApiException;
import io.belfry.model.Arn;
import io.belfry.model.ErrorCode;
import java.util.UUID;

/** What a caller may do at this moment. A check that fails throws an {@link ApiException}. */
public interface CallerPermissions {
    /** For a run that format 1 stored. It was allowed when it began, and goes on until it needs a KMS key. */
    CallerPermissions OF_UNKNOWN_CALLER = new CallerPermissions() {
        @Override
        public void require(String action, Arn resource) {}

        @Override
        public void requireOfIdentity(String action, Arn resource) {}

        @Override
        public void requireReplay(Arn topic, UUID subscription) {}

        @Override
        public KmsCaller asKmsCaller(Arn via) {
            throw ErrorCode.ACCESS_DENIED.with("It was started by an earlier release, which did not record the caller, "
                    + "so it cannot use a KMS key. Start it again.");
        }
    };

    /** Judges by the caller's own policies together with those of the queue or topic. */
    void require(String action, Arn resource);

    /** Judges by the caller's own policies alone. */
    void requireOfIdentity(String action, Arn resource);

    /** Judges whether the caller may have the topic's archive sent to this subscription. */
    void requireReplay(Arn topic, UUID subscription);

    /** @param via the topic or queue whose messages the key protects */
    KmsCaller asKmsCaller(Arn via);
}
