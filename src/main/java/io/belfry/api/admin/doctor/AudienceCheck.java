package io.belfry.api.admin.doctor;

import io.belfry.broker.topic.Subscription;
import io.belfry.broker.topic.TopicView;
import io.belfry.common.meter.TopicCount;
import io.belfry.common.model.Arn;
import io.belfry.common.model.Words;
import java.util.ArrayList;
import java.util.List;

/** Messages that are published for nobody: subscriptions that never began or that ended unasked, and topics without any. */
final class AudienceCheck implements Check {
    @Override
    public void topic(DoctorRun audit, TopicView topic) {
        Arn arn = topic.info().arn();
        long published = audit.meters().read(arn, TopicCount.FANNED_OUT);
        if (topic.cancelledCount() > 0) {
            audit.report(
                    Problem.UNSUBSCRIBED_BY_LINK,
                    () -> Wording.of(
                            arn,
                            Words.count(topic.cancelledCount(), "subscription")
                                    + " ended in the last two days through the unsubscribe link, which mail scanners follow too.",
                            "If that was not meant, follow the link that the endpoint was then sent, or subscribe it again and confirm with AuthenticateOnUnsubscribe."));
        } else if (published > 0
                && topic.confirmedCount() + topic.pendingCount() == 0
                && topic.info().settings().archive() == null) {
            audit.report(
                    Problem.NO_SUBSCRIPTIONS,
                    () -> Wording.of(
                            arn,
                            "It has had " + Words.count(published, "message")
                                    + " since the server started, and has neither a subscription nor an archive.",
                            "Subscribe what should get them, or stop publishing.",
                            Commands.belfry("listen", arn, "--recent")));
        }
    }

    @Override
    public void subscription(DoctorRun audit, TopicView topic, Subscription subscription) {
        if (subscription.status() == Subscription.Status.PENDING) {
            audit.report(Problem.PENDING_CONFIRMATION, () -> pending(audit, subscription));
        }
    }

    private static Wording pending(DoctorRun audit, Subscription subscription) {
        long skipped = audit.meters().keptFor(subscription.arn()).count();
        String endpoint = subscription.endpoint().masked();
        List<String> commands = new ArrayList<>();
        // A password is never shown, and the command would be wrong without it.
        commands.add(Commands.aws(
                subscription.topic(),
                "subscribe",
                "--topic-arn",
                subscription.topic(),
                "--protocol",
                subscription.endpoint().protocol().awsName(),
                "--notification-endpoint",
                endpoint.equals(subscription.endpoint().address()) ? endpoint : "URL_WITH_ITS_PASSWORD"));
        if (skipped > 0) {
            commands.add(Commands.belfry("redrive", subscription.arn()));
        }
        return new Wording(
                subscription.arn().toString(),
                "It is pending confirmation, so " + endpoint + " gets no messages."
                        + (skipped == 0 ? "" : " Skipped and kept: " + Words.count(skipped, "message") + "."),
                "Have the endpoint visit the SubscribeURL that it was sent; subscribing again sends a new one."
                        + (skipped == 0 ? "" : " Then redrive what was skipped."),
                commands);
    }
}
