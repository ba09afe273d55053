package io.belfry.api.admin.doctor;

import io.belfry.broker.queue.QueueInfo;
import io.belfry.broker.queue.TopicSendCheck;
import io.belfry.broker.topic.Subscription;
import io.belfry.broker.topic.TopicView;
import io.belfry.common.model.Arn;
import io.belfry.policy.access.AccessRequest;
import io.belfry.policy.access.Policy;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Checks that a subscription's queues exist and allow its topic, and that queue policies do not allow too much. */
final class QueueAccessCheck implements Check {
    private static final String MADE_UP_TOPIC = "not-a-topic-of-yours";

    /** A queue is reported once per topic, however many of its subscriptions use it. */
    private final Set<Arn> reported = new HashSet<>();

    @Override
    public void topic(DoctorRun doctor, TopicView topic) {
        reported.clear();
    }

    @Override
    public void subscription(DoctorRun doctor, TopicView topic, Subscription subscription) {
        // The queue may belong to another account, so reveal nothing about it until the subscription is confirmed.
        if (subscription.status() == Subscription.Status.CONFIRMED) {
            inspect(
                    doctor,
                    subscription,
                    subscription.endpoint().queue(),
                    Problem.QUEUE_MISSING,
                    Problem.QUEUE_REFUSES);
        }
        inspect(
                doctor,
                subscription,
                subscription.settings().deadLetterQueue(),
                Problem.DEAD_LETTER_QUEUE_MISSING,
                Problem.DEAD_LETTER_QUEUE_REFUSES);
    }

    private void inspect(
            DoctorRun doctor, Subscription subscription, @Nullable Arn arn, Problem missing, Problem refuses) {
        if (arn == null) {
            return;
        }
        QueueInfo queue = doctor.catalog().queues().get(arn);
        if (queue == null) {
            if (reported.add(arn)) {
                doctor.report(missing, () -> missing(doctor, subscription, arn));
            }
        } else if (!admits(doctor, queue.settings().policy(), queue, subscription.topic()) && reported.add(arn)) {
            doctor.report(
                    doctor.backend().access().lenient() ? Problem.POLICY_NOT_ENFORCED : refuses,
                    () -> refusing(doctor, subscription, queue));
        }
    }

    private static FindingText missing(DoctorRun doctor, Subscription subscription, Arn queue) {
        String detail = "The queue " + queue + " does not exist.";
        return doctor.scope().owns(queue)
                ? FindingText.of(
                        subscription.arn(),
                        detail,
                        "Create it, with a policy that admits the topic.",
                        Commands.createQueue(queue, subscription.topic()))
                : FindingText.of(
                        subscription.arn(),
                        detail,
                        "Have the account " + queue.account() + " create it, or end the subscription.");
    }

    private static FindingText refusing(DoctorRun doctor, Subscription subscription, QueueInfo queue) {
        Arn topic = subscription.topic();
        String detail = (doctor.backend().access().lenient()
                        ? "Only --lenient-policies lets messages through: "
                        : "Every message is refused: ")
                + TopicSendCheck.denial(queue, topic, doctor.nowMillis());
        Policy mended = TopicSendCheck.admitting(queue.settings().policy(), queue.arn(), topic);
        if (!doctor.scope().owns(queue.arn())) {
            return FindingText.of(
                    subscription.arn(),
                    detail,
                    "Have the account " + queue.arn().account() + " change the queue's policy.");
        }
        return admits(doctor, mended, queue, topic)
                ? FindingText.of(
                        subscription.arn(),
                        detail,
                        "Add that statement to the queue's policy.",
                        Commands.setQueue(queue.arn(), "Policy", mended.json()))
                : FindingText.of(
                        subscription.arn(),
                        detail,
                        "Change the Deny in the queue's policy: no Allow outweighs it.",
                        Commands.aws(
                                queue.arn(),
                                "get-queue-attributes",
                                "--queue-url",
                                queue.arn().resource(),
                                "--attribute-names",
                                "Policy"));
    }

    /** Evaluates the policy for made-up topics, so that any form of condition is taken into account. */
    @Override
    public void queue(DoctorRun doctor, QueueInfo queue) {
        Policy policy = queue.settings().policy();
        if (policy == null) {
            return;
        }
        Arn arn = queue.arn();
        String fix =
                "Add \"Condition\": {\"ArnEquals\": {\"aws:SourceArn\": \"TOPIC_ARN\"}} to the statement that admits SNS.";
        String otherAccount = arn.account().equals("999999999999") ? "999999999998" : "999999999999";
        if (admits(doctor, policy, queue, Arn.of("sns", arn.region(), otherAccount, MADE_UP_TOPIC))) {
            doctor.report(
                    Problem.POLICY_ADMITS_ANY_TOPIC,
                    () -> FindingText.of(
                            arn,
                            "Its policy does not limit aws:SourceArn, so any topic of any account may send to it.",
                            fix));
        } else if (admits(doctor, policy, queue, Arn.of("sns", arn.region(), arn.account(), MADE_UP_TOPIC))
                && !policy.json().toLowerCase(Locale.ROOT).contains("aws:sourcearn")) {
            doctor.report(
                    Problem.POLICY_LACKS_SOURCE_ARN,
                    () -> FindingText.of(
                            arn,
                            "Its policy lacks aws:SourceArn, so every topic of this account may send to it.",
                            fix));
        }
    }

    private static boolean admits(DoctorRun doctor, @Nullable Policy policy, QueueInfo queue, Arn topic) {
        return policy != null
                && policy.evaluate(AccessRequest.fromTopic(topic, queue.arn(), doctor.nowMillis())
                                .withResourceTags(queue.tags()))
                        .allowed();
    }
}
