package io.belfry.broker.trace;

/**
 * One event in the life of a copy.
 *
 * @param attempt counts from 1; 0 where the step is no attempt, or is one that someone asked for later
 * @param status the endpoint's HTTP status, or 0
 * @param nextAttemptAtMillis 0 if none is planned
 */
public record TraceStep(
        Stage stage, int attempt, int status, long tookMillis, long nextAttemptAtMillis, String detail) {
    public static final TraceStep FIRST_DELIVERY = new TraceStep(Stage.DELIVERED, 1, 0, 0, 0, "");

    public static TraceStep of(Stage stage, String detail) {
        return new TraceStep(stage, 0, 0, 0, 0, detail);
    }

    /** Whether it can be that. A queue's first refusal looks the same, but a step that says what came of it follows. */
    public boolean isFailedRedrive() {
        return (stage == Stage.FAILED || stage == Stage.REFUSED) && attempt == 0 && nextAttemptAtMillis == 0;
    }

    /** Nearly all steps are this, and they are the first to be forgotten. */
    boolean isRoutine() {
        return stage == Stage.DELIVERED && attempt == 1;
    }
}
