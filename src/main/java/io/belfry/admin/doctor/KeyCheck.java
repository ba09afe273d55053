package io.belfry.admin.doctor;

import io.belfry.api.LocalClient;
import io.belfry.kms.KeyRefusal;
import io.belfry.kms.KeyUser;
import io.belfry.model.Arn;
import io.belfry.model.Caller;
import io.belfry.policy.Identity;
import io.belfry.queue.QueueInfo;
import io.belfry.queue.QueueKeys;
import io.belfry.topic.Subscription;
import io.belfry.topic.TopicView;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Whether the KMS keys of topics, of the queues that they deliver to and of those that feed functions can be used. */
final class KeyCheck implements Check {
    /** A queue that many subscriptions of a topic share is one finding. */
    private final Set<Arn> reported = new HashSet<>();

    @Override
    public void topic(Audit audit, TopicView topic) {
        reported.clear();
        inspectOwn(audit, topic.info().arn(), topic.info().settings().kmsKeyId());
    }

    @Override
    public void subscription(Audit audit, TopicView topic, Subscription subscription) {
        // Until another account has confirmed, its queues are none of this one's business.
        if (subscription.status() == Subscription.Status.CONFIRMED) {
            inspectTarget(audit, subscription, subscription.endpoint().queue());
        }
        inspectTarget(audit, subscription, subscription.settings().deadLetterQueue());
    }

    @Override
    public void queue(Audit audit, QueueInfo queue) {
        String keyId = queue.settings().encryption().kmsKeyId();
        inspectOwn(audit, queue.arn(), keyId);
        if (keyId != null && audit.backend().access().feeds().contains(queue.arn())) {
            inspectFeed(audit, queue.arn(), keyId);
        }
    }

    private static void inspectFeed(Audit audit, Arn queue, String keyId) {
        KeyUser root = KeyUser.caller(
                new Identity.Root(queue.account()),
                Caller.root(queue.account(), queue.region()),
                LocalClient.INSIDE,
                queue,
                audit.nowMillis());
        KeyRefusal refusal = audit.catalog().vault().refusalToRead(keyId, queue, root);
        if (refusal != null && refusal.isOfPolicy()) {
            audit.report(
                    refusing(audit),
                    () -> Wording.of(
                            queue,
                            "Its key does not let Belfry read it for its function: " + refusal.getMessage(),
                            "Mend the key's policy. The messages wait in the queue."));
        }
    }

    private static Problem refusing(Audit audit) {
        return audit.backend().access().lenient() ? Problem.POLICY_NOT_ENFORCED : Problem.KEY_REFUSES;
    }

    private static void inspectOwn(Audit audit, Arn resource, @Nullable String keyId) {
        KeyRefusal refusal = keyId == null ? null : audit.catalog().vault().refusalToWrite(keyId, resource, null);
        if (refusal != null && !refusal.isPassing()) {
            audit.report(
                    Problem.KEY_UNUSABLE,
                    () -> Wording.of(
                            resource,
                            "It takes no messages: " + refusal.getMessage() + ".",
                            "Make the key usable, or change KmsMasterKeyId."));
        }
    }

    private void inspectTarget(Audit audit, Subscription subscription, @Nullable Arn arn) {
        QueueInfo queue = arn == null ? null : audit.catalog().queues().get(arn);
        String denial = queue == null
                ? null
                : QueueKeys.denial(audit.catalog().vault(), queue, subscription.topic(), audit.nowMillis());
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
