package io.belfry.broker.kms;

import io.belfry.model.ApiException;
import io.belfry.model.Arn;
import io.belfry.model.ErrorCode;
import io.belfry.policy.access.Refusal;

/** Says why a KMS key cannot be used. It is an expected answer and not a fault, so it has no stack trace. */
public final class KmsRefusal extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final Cause kind;
    private final String reason;

    /** Each cause has the error codes that SNS and SQS report it with. */
    public enum Cause {
        ACCESS_DENIED(ErrorCode.SNS_KMS_ACCESS_DENIED, ErrorCode.SQS_KMS_ACCESS_DENIED),
        /**
         * The key is in another account, and either refuses the caller or does not exist. The caller is not told which.
         */
        WITHHELD(ErrorCode.SNS_KMS_ACCESS_DENIED, ErrorCode.SQS_KMS_ACCESS_DENIED),
        DISABLED(ErrorCode.SNS_KMS_DISABLED, ErrorCode.SQS_KMS_DISABLED),
        INVALID_STATE(ErrorCode.SNS_KMS_INVALID_STATE, ErrorCode.SQS_KMS_INVALID_STATE),
        INVALID_USAGE(ErrorCode.SNS_KMS_INVALID_STATE, ErrorCode.SQS_KMS_INVALID_KEY_USAGE),
        NOT_FOUND(ErrorCode.SNS_KMS_NOT_FOUND, ErrorCode.SQS_KMS_NOT_FOUND),
        /** The key has been deleted, so nobody will ever read what is under it. */
        DESTROYED(ErrorCode.SNS_KMS_NOT_FOUND, ErrorCode.SQS_KMS_NOT_FOUND),
        /** The key is being made, or an outside KMS has not answered. */
        AWAITED(ErrorCode.SERVICE_UNAVAILABLE, ErrorCode.SERVICE_UNAVAILABLE);

        private final ErrorCode inSns;
        private final ErrorCode inSqs;

        Cause(ErrorCode inSns, ErrorCode inSqs) {
            this.inSns = inSns;
            this.inSqs = inSqs;
        }

        public KmsRefusal because(String reason) {
            return new KmsRefusal(this, reason);
        }
    }

    private KmsRefusal(Cause kind, String reason) {
        super(reason, null, false, false);
        this.kind = kind;
        this.reason = reason;
    }

    /** Whether it will end by itself, so that work should wait rather than fail. */
    public boolean isTransient() {
        return kind == Cause.AWAITED;
    }

    public boolean isOfPolicy() {
        return kind == Cause.ACCESS_DENIED || isWithheld();
    }

    public boolean isWithheld() {
        return kind == Cause.WITHHELD;
    }

    /** The same refusal without the details, for another account. The error code stays, because SDKs act on it. */
    KmsRefusal forAnotherAccount(String key) {
        return kind.because(isTransient() ? key + " is not yet at hand" : Refusal.ofAnotherAccount(key));
    }

    public boolean isForever() {
        return kind == Cause.DESTROYED;
    }

    /** The error that SNS or SQS gives for this refusal, depending on the resource. */
    public ApiException at(Arn resource) {
        return (resource.service().equals("sqs") ? kind.inSqs : kind.inSns)
                .with(Character.toUpperCase(reason.charAt(0)) + reason.substring(1));
    }

    @Override
    public String getMessage() {
        return reason;
    }
}
