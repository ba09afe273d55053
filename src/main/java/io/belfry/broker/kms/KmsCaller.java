package io.belfry.broker.kms;

import io.belfry.model.Arn;
import io.belfry.model.Caller;
import io.belfry.policy.access.AccessRequest;
import io.belfry.policy.access.CallerConnection;
import io.belfry.policy.access.Identity;

/** Who wants to use a KMS key, and through which topic or queue. */
public record KmsCaller(AccessRequest request) {
    public static KmsCaller caller(Identity who, Caller caller, CallerConnection connection, Arn via, long nowMillis) {
        return new KmsCaller(AccessRequest.from(who, caller, KmsKeyPolicies.DECRYPT, via, connection, nowMillis));
    }

    /** @param via the queue that SNS sends to, or the topic itself for a replay */
    public static KmsCaller sns(Arn topic, Arn via, long nowMillis) {
        return new KmsCaller(AccessRequest.fromTopic(topic, via, nowMillis));
    }

    AccessRequest asking(String action, Arn key) {
        return request.forwardedTo(action, key);
    }
}
