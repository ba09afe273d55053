package io.belfry.api.admin.doctor;

import io.belfry.broker.queue.QueueInfo;
import io.belfry.broker.topic.Subscription;
import io.belfry.broker.topic.TopicView;

/**
 * One of the doctor's checks. Each run has its own instance, so a check may keep state. Its methods run for every
 * resource and should only read memory. Put a call to a shard in the finding's text, which is built lazily.
 */
interface Check {
    /** Called before the topic's subscriptions are visited. */
    default void topic(DoctorRun doctor, TopicView topic) {}

    /** Called for pending subscriptions too. */
    default void subscription(DoctorRun doctor, TopicView topic, Subscription subscription) {}

    /** A subscription to another account's topic. Only its use of this account's queues may be looked at. */
    default void incoming(DoctorRun doctor, Subscription subscription) {}

    /** Called after all subscriptions have been visited. */
    default void queue(DoctorRun doctor, QueueInfo queue) {}

    default void finish(DoctorRun doctor) {}
}
