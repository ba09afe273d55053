package io.belfry.api.admin.doctor;

import io.belfry.broker.queue.QueueInfo;
import io.belfry.common.meter.OutboxLevel;
import io.belfry.common.meter.QueueCount;
import io.belfry.model.Words;
import java.util.List;

/** Reports acknowledged messages that have been on their way to a queue for long. */
final class TransitCheck implements Check {
    /** Longer than a shard takes to move to another node, or a key to be fetched. */
    private static final long LONG_MILLIS = 60_000;

    @Override
    public void queue(DoctorRun doctor, QueueInfo queue) {
        long waited = doctor.meters().read(queue.arn(), QueueCount.AWAITING_KEY_MILLIS);
        if (waited >= LONG_MILLIS) {
            doctor.report(
                    Problem.WAITING_FOR_KEY,
                    () -> FindingText.of(
                            queue.arn(),
                            "It cannot take "
                                    + backlog(doctor.meters().read(queue.arn(), QueueCount.AWAITING_KEY), waited)
                                    + ", because its KMS key is not at hand.",
                            "See that the server can reach the outside KMS, and that its credentials hold. The messages are stored, and then arrive in order."));
        }
    }

    @Override
    public void finish(DoctorRun doctor) {
        for (OutboxLevel outbox : doctor.meters().outboxes()) {
            if (outbox.oldestMillis() >= LONG_MILLIS) {
                doctor.report(
                        Problem.OUTBOX_STUCK,
                        () -> new FindingText(
                                FindingText.SERVER,
                                "Shard " + outbox.target() + " has not taken from shard " + outbox.source() + " "
                                        + backlog(outbox.messages(), outbox.oldestMillis()) + ".",
                                "Look for that shard in the server's log, and in a cluster run 'belfry cluster status'. The messages are stored, and arrive in order once it answers.",
                                List.of()));
            }
        }
    }

    private static String backlog(long messages, long oldestMillis) {
        return Words.count(messages, "message") + ", of which the oldest has waited " + oldestMillis / 1000 + " s";
    }
}
