package io.belfry.broker.mobile;

import io.belfry.broker.topic.Outcome;
import java.util.Arrays;

/**
 * Why a push failed, by the names in AWS's events. The failure reason in traces and kept deliveries starts with this
 * name.
 */
public enum PushFailure {
    INVALID_TOKEN("InvalidPlatformToken"),
    INVALID_NOTIFICATION("InvalidNotification"),
    INVALID_CREDENTIALS("InvalidCredentials"),
    ENDPOINT_DISABLED("EndpointDisabled"),
    EXPIRED("NotificationTTLExpired"),
    THROTTLED("Throttled"),
    UNAVAILABLE("DependencyUnavailable"),
    UNEXPECTED("UnexpectedFailure");

    private final String awsName;

    PushFailure(String awsName) {
        this.awsName = awsName;
    }

    public static PushFailure namedIn(String reason) {
        return Arrays.stream(values())
                .filter(failure -> reason.startsWith(failure.awsName + ": "))
                .findAny()
                .orElse(UNEXPECTED);
    }

    /** The failure that an HTTP status stands for when the response gives no detail. */
    public static PushFailure usualFor(int status) {
        return status == 429
                ? THROTTLED
                : status == 500 ? UNEXPECTED : status / 100 == 5 ? UNAVAILABLE : INVALID_NOTIFICATION;
    }

    /** @param status the provider's HTTP status, or 0 */
    public Outcome because(int status, String detail) {
        String reason = awsName + ": " + detail;
        return this == THROTTLED || this == UNAVAILABLE || this == UNEXPECTED
                ? new Outcome.Retry(status, reason)
                : new Outcome.Rejected(status, reason);
    }

    public Outcome because(String detail) {
        return because(0, detail);
    }

    String awsName() {
        return awsName;
    }
}
