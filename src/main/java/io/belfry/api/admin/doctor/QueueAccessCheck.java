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

/** Whether the queues that a subscription names exist and admit its topic, and whether queues admit more than they should. */
final class QueueAccessCheck implements Check {
    private static final String STRANGER = "not-a-topic-of-yours";

    /** A queue that many subscriptions of a topic share is one finding. */
    private final Set<Arn> reported = new HashSet<>();

    @Override
    public void topic(DoctorRun audit, TopicView topic) {
        reported.clear();
    }

    @Override
    public void subscription(DoctorRun audit, TopicView topic, Subscription subscription) {
        // Until another account has confirmed, its queues are none of this one's business.
        if (subscription.status() == Subscription.Status.CONFIRMED) {
            inspect(audit, subscription, subscription.endpoint().queue(), Problem.QUEUE_MISSING, Problem.QUEUE_REFUSES);
        }
        inspect(
                audit,
                subscription,
                subscription.settings().deadLetterQueue(),
                Problem.DEAD_LETTER_QUEUE_MISSING,
                Problem.DEAD_LETTER_QUEUE_REFUSES);
    }

    private void inspect(
            DoctorRun audit, Subscription subscription, @Nullable Arn arn, Problem missing, Problem refuses) {
        if (arn == null) {
            return;
        }
        QueueInfo queue = audit.catalog().queues().get(arn);
        if (queue == null) {
            if (reported.add(arn)) {
                audit.report(missing, () -> missing(audit, subscription, arn));
            }
        } else if (!admits(audit, queue.settings().policy(), queue, subscription.topic()) && reported.add(arn)) {
            audit.report(
                    audit.backend().access().lenient() ? Problem.POLICY_NOT_ENFORCED : refuses,
                    () -> refusing(audit, subscription, queue));
        }
    }

    private static Wording missing(DoctorRun audit, Subscription subscription, Arn queue) {
        String detail = "The queue " + queue + " does not exist.";
        return audit.scope().owns(queue)
                ? Wording.of(
                        subscription.arn(),
                        detail,
                        "Create it, with a policy that admits the topic.",
                        Commands.createQueue(queue, subscription.topic()))
                : Wording.of(
                        subscription.arn(),
                        detail,
                        "Have the account " + queue.account() + " create it, or end the subscription.");
    }

    private static Wording refusing(DoctorRun audit, Subscription subscription, QueueInfo queue) {
        Arn topic = subscription.topic();
        String detail = (audit.backend().access().lenient()
                        ? "Only --lenient-policies lets messages through: "
                        : "Every message is refused: ")
                + TopicSendCheck.denial(queue, topic, audit.nowMillis());
        Policy mended = TopicSendCheck.admitting(queue.settings().policy(), queue.arn(), topic);
        if (!audit.scope().owns(queue.arn())) {
            return Wording.of(
                    subscription.arn(),
                    detail,
                    "Have the account " + queue.arn().account() + " change the queue's policy.");
        }
        return admits(audit, mended, queue, topic)
                ? Wording.of(
                        subscription.arn(),
                        detail,
                        "Add that statement to the queue's policy.",
                        Commands.setQueue(queue.arn(), "Policy", mended.json()))
                : Wording.of(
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

    /** It asks the policy about topics that nobody has, so a condition of any form counts. */
    @Override
    public void queue(DoctorRun audit, QueueInfo queue) {
        Policy policy = queue.settings().policy();
        if (policy == null) {
            return;
        }
        Arn arn = queue.arn();
        String fix =
                "Add \"Condition\": {\"ArnEquals\": {\"aws:SourceArn\": \"TOPIC_ARN\"}} to the statement that admits SNS.";
        String otherAccount = arn.account().equals("999999999999") ? "999999999998" : "999999999999";
        if (admits(audit, policy, queue, Arn.of("sns", arn.region(), otherAccount, STRANGER))) {
            audit.report(
                    Problem.POLICY_ADMITS_ANY_TOPIC,
                    () -> Wording.of(
                            arn,
                            "Its policy does not limit aws:SourceArn, so any topic of any account may send to it.",
                            fix));
        } else if (admits(audit, policy, queue, Arn.of("sns", arn.region(), arn.account(), STRANGER))
                && !policy.json().toLowerCase(Locale.ROOT).contains("aws:sourcearn")) {
            audit.report(
                    Problem.POLICY_LACKS_SOURCE_ARN,
                    () -> Wording.of(
                            arn,
                            "Its policy lacks aws:SourceArn, so every topic of this account may send to it.",
                            fix));
        }
    }

    private static boolean admits(DoctorRun audit, @Nullable Policy policy, QueueInfo queue, Arn topic) {
        return policy != null
                && policy.evaluate(AccessRequest.fromTopic(topic, queue.arn(), audit.nowMillis())
                                .withResourceTags(queue.tags()))
                        .allowed();
    }
}
