package io.belfry.api.admin.doctor;

import io.belfry.broker.queue.QueueInfo;
import io.belfry.broker.topic.Subscription;
import io.belfry.broker.topic.TopicView;

/**
 * One concern of the doctor. An instance serves one audit, so it may gather what it sees. Its hooks run for every
 * resource, and must therefore read only memory: a question for a shard belongs in a finding's wording, which is lazy.
 */
interface Check {
    /** Comes before its subscriptions. */
    default void topic(DoctorRun audit, TopicView topic) {}

    /** Pending ones too. */
    default void subscription(DoctorRun audit, TopicView topic, Subscription subscription) {}

    /** Comes after all subscriptions. */
    default void queue(DoctorRun audit, QueueInfo queue) {}

    default void finish(DoctorRun audit) {}
}
