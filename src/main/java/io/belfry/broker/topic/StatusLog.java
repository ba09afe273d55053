package io.belfry.broker.topic;

import io.belfry.storage.Body;

/** Takes the outcomes of deliveries for topics that have feedback attributes. Shards call it after the commit. */
@FunctionalInterface
public interface StatusLog {
    /**
     * One attempt at an endpoint, or one copy that a queue took or refused.
     *
     * @param statusCode the endpoint's HTTP status, or 0 where there was none
     * @param response what the endpoint or queue answered, in words
     */
    record Entry(
            TopicInfo topic,
            Subscription subscription,
            Body body,
            boolean delivered,
            int statusCode,
            String response,
            int attempts,
            long atMillis) {}

    /** It must not block. */
    void record(Entry entry);
}
