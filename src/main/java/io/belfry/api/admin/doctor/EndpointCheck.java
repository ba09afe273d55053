package io.belfry.api.admin.doctor;

import io.belfry.broker.topic.Subscription;
import io.belfry.broker.topic.TopicView;
import io.belfry.common.meter.Meter;
import io.belfry.common.meter.SubscriptionCount;
import io.belfry.model.Protocol;
import io.belfry.model.Words;

/** Finds endpoints other than queues whose latest attempts failed or were slow. */
final class EndpointCheck implements Check {
    /** Fewer failures in a row may be transient, and are only a warning. */
    private static final int FAILURES_FOR_A_FAULT = 3;

    private static final long SLOW_MILLIS = 1000;

    @Override
    public void subscription(DoctorRun doctor, TopicView topic, Subscription subscription) {
        if (subscription.endpoint().protocol() == Protocol.SQS) {
            return;
        }
        Meter<SubscriptionCount> meter = doctor.meterOf(subscription);
        long failures = meter.get(SubscriptionCount.FAILURES_IN_A_ROW);
        if (failures > 0) {
            boolean lasting = failures >= FAILURES_FOR_A_FAULT || meter.get(SubscriptionCount.BREAKER_OPEN) > 0;
            doctor.report(
                    lasting ? Problem.ENDPOINT_FAILING : Problem.ENDPOINT_FAILED_LATELY,
                    () -> failing(subscription, meter, failures));
        }
        long millis = meter.get(SubscriptionCount.RECENT_ATTEMPT_MILLIS);
        if (millis >= SLOW_MILLIS) {
            doctor.report(
                    Problem.ENDPOINT_SLOW,
                    () -> FindingText.of(
                            subscription.arn(),
                            "Recent attempts at " + subscription.endpoint().masked() + " took about " + millis
                                    + " ms each." + waiting(meter),
                            "An attempt that times out spends a retry. Have the endpoint answer first and work afterwards, put a queue in front of it, or raise delivery.timeout-seconds."));
        }
    }

    private static FindingText failing(Subscription subscription, Meter<SubscriptionCount> meter, long failures) {
        String detail = subscription.endpoint().masked() + " has failed "
                + (failures == 1 ? "its last attempt" : Words.count(failures, "attempt") + " in a row") + ": "
                + meter.lastFailure() + "." + waiting(meter);
        if (meter.get(SubscriptionCount.BREAKER_OPEN) > 0) {
            return FindingText.of(
                    subscription.arn(),
                    detail,
                    "Mend the endpoint. Its circuit breaker is open, and sends what it holds once a probe succeeds.");
        }
        return subscription.settings().options().isPaused()
                ? FindingText.of(
                        subscription.arn(),
                        detail,
                        "Mend the endpoint, and resume the subscription.",
                        Commands.belfry("resume", subscription.arn()))
                : FindingText.of(
                        subscription.arn(),
                        detail,
                        "Mend the endpoint; its next success clears this. Until then a pause holds its messages and spends no retries.",
                        Commands.belfry("pause", subscription.arn()));
    }

    private static String waiting(Meter<SubscriptionCount> meter) {
        long waiting = meter.get(SubscriptionCount.WAITING);
        return waiting == 0 ? "" : " Waiting: " + Words.count(waiting, "message") + ".";
    }
}
