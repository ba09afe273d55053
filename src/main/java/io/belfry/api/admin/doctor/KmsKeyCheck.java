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
    /** A queue that many subscriptions of a topic share is one finding. */
    private final Set<Arn> reported = new HashSet<>();

    @Override
    public void topic(DoctorRun audit, TopicView topic) {
        reported.clear();
        inspectOwn(audit, topic.info().arn(), topic.info().settings().kmsKeyId());
    }

    @Override
    public void subscription(DoctorRun audit, TopicView topic, Subscription subscription) {
        // Until another account has confirmed, its queues are none of this one's business.
        if (subscription.status() == Subscription.Status.CONFIRMED) {
            inspectTarget(audit, subscription, subscription.endpoint().queue());
        }
        inspectTarget(audit, subscription, subscription.settings().deadLetterQueue());
    }

    @Override
    public void queue(DoctorRun audit, QueueInfo queue) {
        String keyId = queue.settings().encryption().kmsKeyId();
        inspectOwn(audit, queue.arn(), keyId);
        if (keyId != null && audit.backend().access().feeds().contains(queue.arn())) {
            inspectFeed(audit, queue.arn(), keyId);
        }
    }

    private static void inspectFeed(DoctorRun audit, Arn queue, String keyId) {
        KmsCaller root = KmsCaller.caller(
                new Identity.Root(queue.account()),
                Caller.root(queue.account(), queue.region()),
                LocalClient.INSIDE,
                queue,
                audit.nowMillis());
        KmsRefusal refusal = audit.catalog().kmsCipher().refusalToRead(keyId, queue, root);
        if (refusal != null && refusal.isOfPolicy()) {
            audit.report(
                    refusing(audit),
                    () -> Wording.of(
                            queue,
                            "Its key does not let Belfry read it for its function: " + refusal.getMessage(),
                            "Mend the key's policy. The messages wait in the queue."));
        }
    }

    private static Problem refusing(DoctorRun audit) {
        return audit.backend().access().lenient() ? Problem.POLICY_NOT_ENFORCED : Problem.KEY_REFUSES;
    }

    private static void inspectOwn(DoctorRun audit, Arn resource, @Nullable String keyId) {
        KmsRefusal refusal = keyId == null ? null : audit.catalog().kmsCipher().refusalToWrite(keyId, resource, null);
        if (refusal != null && !refusal.isTransient()) {
            audit.report(
                    Problem.KEY_UNUSABLE,
                    () -> Wording.of(
                            resource,
                            "It takes no messages: " + refusal.getMessage() + ".",
                            "Make the key usable, or change KmsMasterKeyId."));
        }
    }

    private void inspectTarget(DoctorRun audit, Subscription subscription, @Nullable Arn arn) {
        QueueInfo queue = arn == null ? null : audit.catalog().queues().get(arn);
        String denial = queue == null
                ? null
                : QueueEncryption.denial(audit.catalog().kmsCipher(), queue, subscription.topic(), audit.nowMillis());
        if (queue != null && denial != null && reported.add(queue.arn())) {
            audit.report(
                    refusing(audit),
                    () -> Wording.of(
                            subscription.arn(),
                            "The key of " + queue.arn() + " refuses SNS: " + denial,
                            "Mend the key or its policy, then redrive what was kept."));
        }
    }
}
