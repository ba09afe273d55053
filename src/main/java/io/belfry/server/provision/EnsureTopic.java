package io.belfry.server.provision;

import io.belfry.broker.shard.RemoteStep;
import io.belfry.broker.shard.ShardState;
import io.belfry.broker.topic.SnsErrors;
import io.belfry.broker.topic.Topic;
import io.belfry.broker.topic.TopicInfo;
import io.belfry.broker.topic.TopicSettings;
import io.belfry.model.Arn;
import io.belfry.model.Tags;
import java.util.Map;

/** Makes a topic if it is missing, and sets these attributes and tags. Its other attributes and tags stay. */
record EnsureTopic(Arn arn, Map<String, String> attributes, Map<String, String> tags) implements RemoteStep<Boolean> {
    @Override
    public Boolean run(ShardState state) {
        Topic topic = state.topics().find(arn);
        if (topic == null) {
            state.topics().create(arn, attributes, Tags.of(tags));
            return true;
        }
        TopicInfo before = topic.info();
        TopicSettings wanted =
                SnsErrors.readingAttributes(() -> before.settings().with(attributes));
        Tags wantedTags = Provisioner.merged(before.tags(), tags);
        if (!wanted.attributes().equals(before.settings().attributes())) {
            topic.configure(wanted);
        }
        if (!wantedTags.equals(before.tags())) {
            topic.retag(wantedTags);
        }
        return true;
    }
}
