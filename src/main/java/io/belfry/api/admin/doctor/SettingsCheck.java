package io.belfry.api.admin.doctor;

import io.belfry.broker.queue.Chaos;
import io.belfry.broker.queue.QueueInfo;
import io.belfry.broker.topic.ReplayProgress;
import io.belfry.broker.topic.Subscription;
import io.belfry.broker.topic.SubscriptionSettings;
import io.belfry.broker.topic.TopicView;
import io.belfry.common.meter.SubscriptionCount;
import io.belfry.delivery.Envelopes;
import io.belfry.model.Words;
import java.time.Duration;

/** Finds settings that are easily left on by mistake, and recent changes that may surprise a consumer. */
final class SettingsCheck implements Check {
    private static final long RECENT_MILLIS = Duration.ofDays(1).toMillis();
    private static final String CHAOS = "It repeats and reorders messages on purpose: " + Chaos.ATTRIBUTE + " is set.";
    private static final String END_CHAOS = "Remove the attribute when the test is over.";

    @Override
    public void subscription(DoctorRun doctor, TopicView topic, Subscription subscription) {
        SubscriptionSettings settings = subscription.settings();
        long switchedAt = subscription.rawSwitchedAtMillis();
        if (switchedAt != 0 && doctor.nowMillis() - switchedAt < RECENT_MILLIS) {
            doctor.report(
                    Problem.RAW_DELIVERY_SWITCHED,
                    () -> FindingText.of(
                            subscription.arn(),
                            "Raw delivery was turned " + (settings.raw() ? "on" : "off") + " at "
                                    + Envelopes.timestamp(switchedAt) + ". Messages now arrive "
                                    + (settings.raw() ? "without" : "in")
                                    + " the JSON envelope, while those that already waited keep the old form.",
                            "Make sure that the consumer reads the new form, or switch back.",
                            Commands.setSubscription(
                                    subscription, "RawMessageDelivery", Boolean.toString(!settings.raw()))));
        }
        if (settings.options().isPaused()) {
            doctor.report(
                    Problem.PAUSED,
                    () -> FindingText.of(
                            subscription.arn(),
                            "It is paused, and holds "
                                    + Words.count(
                                            doctor.meterOf(subscription).get(SubscriptionCount.WAITING), "message")
                                    + " on disk.",
                            "Resume it when its endpoint is ready.",
                            Commands.belfry("resume", subscription.arn())));
        }
        if (settings.options().chaos() != null) {
            doctor.report(
                    Problem.CHAOS,
                    () -> FindingText.of(
                            subscription.arn(),
                            CHAOS,
                            END_CHAOS,
                            Commands.setSubscription(subscription, Chaos.ATTRIBUTE, "{}")));
        }
        ReplayProgress replay = subscription.replay();
        if (replay != null && replay.status() == ReplayProgress.Status.COMPLETED && !subscription.takesLiveMessages()) {
            doctor.report(
                    Problem.REPLAY_HOLDS_LIVE_MESSAGES,
                    () -> FindingText.of(
                            subscription.arn(),
                            "Its ReplayPolicy has an EndingPoint and has reached it. As on AWS, it gets no later messages.",
                            "Set a ReplayPolicy that starts at that point and has no end."));
        }
    }

    @Override
    public void queue(DoctorRun doctor, QueueInfo queue) {
        if (queue.settings().chaos() != null) {
            doctor.report(
                    Problem.CHAOS,
                    () -> FindingText.of(
                            queue.arn(), CHAOS, END_CHAOS, Commands.setQueue(queue.arn(), Chaos.ATTRIBUTE, "{}")));
        }
    }
}
