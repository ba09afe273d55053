package io.belfry.api.admin.doctor;

import io.belfry.broker.topic.Subscription;
import io.belfry.broker.topic.TopicView;
import io.belfry.model.Arn;
import java.util.HashSet;
import java.util.Set;

/** A check of the queues that subscriptions deliver or dead-letter to. */
abstract class SubscribedQueueCheck implements Check {
    /** A queue is inspected once per topic, however many of its subscriptions use it. */
    private final Set<Arn> inspected = new HashSet<>();

    /** The queue may be missing, or belong to another account. */
    abstract void inspect(DoctorRun doctor, Subscription subscription, Arn queue, boolean forDeadLetters);

    @Override
    public void topic(DoctorRun doctor, TopicView topic) {
        inspected.clear();
    }

    @Override
    public void subscription(DoctorRun doctor, TopicView topic, Subscription subscription) {
        inspectQueuesOf(doctor, subscription);
    }

    @Override
    public void incoming(DoctorRun doctor, Subscription subscription) {
        inspected.clear();
        inspectQueuesOf(doctor, subscription);
    }

    private void inspectQueuesOf(DoctorRun doctor, Subscription subscription) {
        // Until it is confirmed, the subscription gets no messages that its queue could refuse.
        Arn queue = subscription.endpoint().queue();
        if (queue != null && subscription.status() == Subscription.Status.CONFIRMED && inspected.add(queue)) {
            inspect(doctor, subscription, queue, false);
        }
        Arn deadLetters = subscription.settings().deadLetterQueue();
        if (deadLetters != null && inspected.add(deadLetters)) {
            inspect(doctor, subscription, deadLetters, true);
        }
    }
}
