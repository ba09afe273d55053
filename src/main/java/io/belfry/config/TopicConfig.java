package io.belfry.config;

import io.belfry.broker.topic.Endpoint;
import io.belfry.model.Arn;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

public record TopicConfig(
        Arn arn, Attributes attributes, Map<String, String> tags, List<SubscriptionConfig> subscriptions) {
    static TopicConfig read(Arn arn, ConfigValue topic, Section keys, Resources.Index index) {
        Attributes attributes = new Attributes(topic, keys);
        attributes.takeFifoFlag("FifoTopic", arn);
        List<SubscriptionConfig> subscriptions = keys.get("subscriptions")
                .list(item -> item.section(own -> SubscriptionConfig.read(arn, item, own, index)));
        Set<Endpoint> seen = new HashSet<>();
        for (SubscriptionConfig subscription : subscriptions) {
            if (!seen.add(subscription.endpoint())) {
                throw subscription.attributes().error("the topic already has a subscription for this endpoint");
            }
        }
        return new TopicConfig(arn, attributes, QueueConfig.readTags(keys), subscriptions);
    }
}
