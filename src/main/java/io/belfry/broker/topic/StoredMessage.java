package io.belfry.broker.topic;

import io.belfry.broker.kms.KmsCipher;
import io.belfry.broker.kms.KmsRefusal;
import io.belfry.broker.resend.CallerPermissions;
import io.belfry.model.Arn;
import io.belfry.storage.Body;
import io.belfry.storage.LockedBody;

/**
 * A published message that is to be sent again.
 *
 * @param bodyId of a body that this shard holds, or that is new in this turn
 * @param sequenceNumber the FIFO topic's, or 0
 */
public record StoredMessage(long bodyId, Body body, long sequenceNumber) {
    /**
     * The body, readable, if its own KMS key lets the caller read it.
     *
     * @param holder the topic or queue that has the message
     * @throws KmsRefusal otherwise
     */
    public Body openAs(CallerPermissions caller, KmsCipher kmsCipher, Arn holder) {
        return body instanceof LockedBody ? kmsCipher.open(body, caller.asKmsCaller(holder)) : body;
    }

    /** As {@link #openAs}, for an archived message, whose KMS key must allow SNS too. */
    public Body openToReplay(CallerPermissions caller, KmsCipher kmsCipher, Arn topic, long nowMillis) {
        return kmsCipher.openToReplay(openAs(caller, kmsCipher, topic), topic, nowMillis);
    }
}
