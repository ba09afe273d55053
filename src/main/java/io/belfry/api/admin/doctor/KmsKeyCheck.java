package io.belfry.api.admin.doctor;

import io.belfry.api.LocalClient;
import io.belfry.broker.kms.KmsCaller;
import io.belfry.broker.kms.KmsRefusal;
import io.belfry.broker.queue.QueueEncryption;
import io.belfry.broker.queue.QueueInfo;
import io.belfry.broker.topic.Subscription;
import io.belfry.broker.topic.TopicView;
import io.belfry.common.model.Arn;
import io.belfry.common.model.Caller;
import io.belfry.policy.access.Identity;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Whether the KMS keys of topics, of the queues that they deliver to and of those that feed functions can be used. */
final class KmsKeyCheck implements Check {
    /** A queue is reported once per topic, however many of its subscriptions use it. */
    private final Set<Arn> reported = new HashSet<>();

    @Override
    public void topic(DoctorRun doctor, TopicView topic) {
        reported.clear();
        inspectOwn(doctor, topic.info().arn(), topic.info().settings().kmsKeyId());
    }

    @Override
    public void subscription(DoctorRun doctor, TopicView topic, Subscription subscription) {
        // The queue may belong to another account, so reveal nothing about it until the subscription is confirmed.
        if (subscription.status() == Subscription.Status.CONFIRMED) {
            inspectTarget(doctor, subscription, subscription.endpoint().queue());
        }
        inspectTarget(doctor, subscription, subscription.settings().deadLetterQueue());
    }

    @Override
    public void queue(DoctorRun doctor, QueueInfo queue) {
        String kmsKeyId = queue.settings().encryption().kmsKeyId();
        inspectOwn(doctor, queue.arn(), kmsKeyId);
        if (kmsKeyId != null && doctor.backend().access().feeds().contains(queue.arn())) {
            inspectFeed(doctor, queue.arn(), kmsKeyId);
        }
    }

    private static void inspectFeed(DoctorRun doctor, Arn queue, String kmsKeyId) {
        KmsCaller root = KmsCaller.caller(
                new Identity.Root(queue.account()),
                Caller.root(queue.account(), queue.region()),
                LocalClient.INSIDE,
                queue,
                doctor.nowMillis());
        KmsRefusal refusal = doctor.catalog().kmsCipher().refusalToRead(kmsKeyId, queue, root);
        if (refusal != null && refusal.isOfPolicy()) {
            doctor.report(
                    refusing(doctor),
                    () -> FindingText.of(
                            queue,
                            "Its key does not let Belfry read it for its function: " + refusal.getMessage(),
                            "Mend the key's policy. The messages wait in the queue."));
        }
    }

    private static Problem refusing(DoctorRun doctor) {
        return doctor.backend().access().lenient() ? Problem.POLICY_NOT_ENFORCED : Problem.KEY_REFUSES;
    }

    private static void inspectOwn(DoctorRun doctor, Arn resource, @Nullable String kmsKeyId) {
        KmsRefusal refusal =
                kmsKeyId == null ? null : doctor.catalog().kmsCipher().refusalToWrite(kmsKeyId, resource, null);
        if (refusal != null && !refusal.isTransient()) {
            doctor.report(
                    Problem.KEY_UNUSABLE,
                    () -> FindingText.of(
                            resource,
                            "It takes no messages: " + refusal.getMessage() + ".",
                            "Make the key usable, or change KmsMasterKeyId."));
        }
    }

    private void inspectTarget(DoctorRun doctor, Subscription subscription, @Nullable Arn arn) {
        QueueInfo queue = arn == null ? null : doctor.catalog().queues().get(arn);
        String denial = queue == null
                ? null
                : QueueEncryption.denial(doctor.catalog().kmsCipher(), queue, subscription.topic(), doctor.nowMillis());
        if (queue != null && denial != null && reported.add(queue.arn())) {
            doctor.report(
                    refusing(doctor),
                    () -> FindingText.of(
                            subscription.arn(),
                            "The key of " + queue.arn() + " refuses SNS: " + denial,
                            "Mend the key or its policy, then redrive what was kept."));
        }
    }
}
