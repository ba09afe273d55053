package io.belfry.broker.resend;

/**
 * What has become of one message of a run.
 *
 * @param reason empty unless it failed
 */
public record Disposition(Kind kind, String reason) {
    public static final Disposition UNDER_WAY = new Disposition(Kind.UNDER_WAY, "");
    public static final Disposition DELIVERED = new Disposition(Kind.DELIVERED, "");
    public static final Disposition SKIPPED = new Disposition(Kind.SKIPPED, "");
    public static final Disposition NOT_YET = new Disposition(Kind.NOT_YET, "");

    public enum Kind {
        /** It has been sent with a ticket, and its outcome goes to {@link Resender#settle}. */
        UNDER_WAY,
        DELIVERED,
        /** The receiver will not take this message. */
        REJECTED,
        /** The receiver seems to be down. */
        OUTAGE,
        /** It can never be sent. That counts as a failure, but says nothing of the receiver, and stops nothing. */
        PASSED_OVER,
        /** It was not tried, as when a filter rejects it, or a message before it has stopped the run. */
        SKIPPED,
        /** It cannot be sent just now, and is offered again a little later. */
        NOT_YET
    }

    public static Disposition rejected(String reason) {
        return new Disposition(Kind.REJECTED, reason);
    }

    public static Disposition outage(String reason) {
        return new Disposition(Kind.OUTAGE, reason);
    }

    public static Disposition passedOver(String reason) {
        return new Disposition(Kind.PASSED_OVER, reason);
    }

    /** Whether the receiver was asked, and did not take it. */
    public boolean isFailure() {
        return kind == Kind.REJECTED || kind == Kind.OUTAGE;
    }

    /** Whether it counts against the run's rate. */
    boolean isAttempt() {
        return kind == Kind.UNDER_WAY || kind == Kind.DELIVERED || isFailure();
    }
}
