package io.belfry.api.admin.doctor;

import io.belfry.broker.topic.Subscription;
import io.belfry.common.meter.SubscriptionCount;
import io.belfry.common.share.Holdings;
import io.belfry.model.ApiException;
import io.belfry.model.Arn;
import io.belfry.model.Words;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** Reports a full disk, and names the queues and topics that hold most of it once room runs short. */
final class DiskCheck implements Check {
    private static final int NAMED = 3;

    @Override
    public void finish(DoctorRun doctor) {
        Holdings held = doctor.meters().storedBytes();
        long free = freeBytes(doctor);
        if (held.total() <= free) {
            return;
        }
        held.byResource().entrySet().stream()
                .filter(holding ->
                        doctor.scope().withOtherAccounts() || doctor.scope().covers(holding.getKey()))
                .sorted(Map.Entry.<Arn, Long>comparingByValue().reversed())
                .limit(NAMED)
                .filter(holding -> held.isOverShare(holding.getKey(), free) || holding.getValue() > held.total() / 10)
                .forEach(holding -> report(doctor, holding.getKey(), held, free));
    }

    private static long freeBytes(DoctorRun doctor) {
        try {
            return doctor.backend().disk().room().requireRoom();
        } catch (ApiException full) {
            doctor.report(
                    Problem.DISK_FULL,
                    () -> new FindingText(
                            FindingText.SERVER,
                            full.getMessage(),
                            "Free some room on the data folder's volume, or in the queues and topics that hold most.",
                            List.of()));
            return 0;
        }
    }

    private static void report(DoctorRun doctor, Arn holder, Holdings held, long free) {
        boolean refused = held.isOverShare(holder, free);
        doctor.report(refused ? Problem.DISK_SHARE_USED : Problem.DISK_HALF_USED, () -> {
            String detail = "It holds " + (held.of(holder) >> 20) + " MiB, and the server has room for " + (free >> 20)
                    + " MiB more." + (refused ? " That is over its share, so new messages for it are refused." : "");
            if (!doctor.scope().owns(holder)) {
                return FindingText.of(holder, detail, "Ask the account " + holder.account() + " to free some room.");
            }
            return holder.service().equals("sqs")
                    ? FindingText.of(
                            holder,
                            detail,
                            "See that its consumer runs and keeps up, or purge it. A queue is also charged for messages that are still on their way to it.")
                    : ofTopic(doctor, holder, detail);
        });
    }

    private static FindingText ofTopic(DoctorRun doctor, Arn topic, String detail) {
        ToLongFunction<Subscription> waiting = each -> doctor.meterOf(each).get(SubscriptionCount.WAITING);
        return Stream.ofNullable(doctor.catalog().topics().get(topic))
                .flatMap(view -> view.subscriptionsFrom(0).stream())
                .filter(each -> waiting.applyAsLong(each) > 0)
                .max(Comparator.comparingLong(waiting))
                .map(slowest -> FindingText.of(
                        topic,
                        detail + " Its longest backlog is " + Words.count(waiting.applyAsLong(slowest), "message")
                                + ", for " + slowest.arn() + ".",
                        "Resume or mend that subscription, or discard what waits for it.",
                        Commands.belfry("waiting", slowest.arn())))
                .orElseGet(
                        () -> FindingText.of(
                                topic,
                                detail,
                                "A topic is charged for its archive, its scheduled and kept messages, and those that several of its queues still hold. Shorten, discard or consume them."));
    }
}
