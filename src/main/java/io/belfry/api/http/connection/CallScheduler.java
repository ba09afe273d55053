package io.belfry.api.http.connection;

/** Decides when the calls of one event loop start. Only that loop uses it. */
final class CallScheduler {
    /** About 25 small calls, or 7 batches or large ones. They fill a commit well, and are soon out of another caller's way. */
    private static final int RUNNING_WEIGHT = 32 << 10;
    /** A commit to Kafka takes longer, so it needs more calls to be worth its time. */
    private static final int CLUSTER_FACTOR = 4;

    private static final int MAX_CALL_WEIGHT = 4 << 10;
    /** A caller that has the server to itself is in nobody's way, and may run this many times as much. */
    private static final int ALONE_FACTOR = 32;
    /** How long after another caller's last call a caller counts as alone. */
    private static final int SHARED_SECONDS = 30;

    private static final int RUNNING_REPORTS = 3;

    private final AdmissionControl admission;
    private final CallGate calls;
    private final CallGate reports = new CallGate(RUNNING_REPORTS);
    private long callerChangesSeen;
    private int sharedSecondsLeft;

    CallScheduler(AdmissionControl admission, boolean inCluster) {
        this.admission = admission;
        this.calls = new CallGate(inCluster ? RUNNING_WEIGHT * CLUSTER_FACTOR : RUNNING_WEIGHT);
    }

    CallGate.Place placeForCall(Owner owner, long cost, Runnable call) {
        admission.noteCaller(owner);
        noticeOtherCallers();
        long weight = Math.min(cost, MAX_CALL_WEIGHT);
        return calls.new Place(owner, () -> isShared() ? weight : weight / ALONE_FACTOR, call);
    }

    CallGate.Place placeForReport(Owner owner, Runnable report) {
        return reports.new Place(owner, () -> 1, report);
    }

    boolean isShared() {
        return sharedSecondsLeft > 0;
    }

    /** Called once a second. */
    void tick() {
        sharedSecondsLeft = Math.max(0, sharedSecondsLeft - 1);
        noticeOtherCallers();
        calls.forgetIdleOwners();
        reports.forgetIdleOwners();
    }

    private void noticeOtherCallers() {
        long changes = admission.callerChanges();
        if (changes != callerChangesSeen) {
            callerChangesSeen = changes;
            sharedSecondsLeft = SHARED_SECONDS;
        }
    }
}
