package io.belfry.broker.mobile;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.broker.state.ShardContext;
import io.belfry.broker.topic.DirectTopic;
import io.belfry.broker.topic.Endpoint;
import io.belfry.broker.topic.Feedback;
import io.belfry.broker.topic.Notices;
import io.belfry.broker.topic.Subscribers;
import io.belfry.broker.topic.Topic;
import io.belfry.broker.topic.TopicSettings;
import io.belfry.broker.topic.TopicView;
import io.belfry.broker.topic.Topics;
import io.belfry.model.Arn;
import io.belfry.model.Caller;
import io.belfry.model.Content;
import io.belfry.model.Ids;
import io.belfry.model.Protocol;
import io.belfry.model.Tags;
import io.belfry.storage.Body;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A shard's {@link DirectTopic}s. */
record DirectTopics(ShardContext context, Topics topics) {
    private static final TopicSettings SETTINGS = TopicSettings.defaults(false);

    void publish(Body addressed) {
        Arn arn = addressed.content().requirePublication().source();
        var route = new TopicView.Route(DirectTopic.subscriptionOf(arn).id(), protocolOf(arn));
        open(arn).publish(addressed, new TopicView.Matches(0, List.of(route), false, false));
    }

    /** Publishes a message that the server itself wrote, and returns its id. */
    UUID write(Arn arn, String destination, @Nullable String subject, String text) {
        UUID id = Ids.random(context.random());
        Content content = Notices.of(arn, SETTINGS, id, context.wallTime(), subject, text.getBytes(UTF_8));
        publish(Body.seal(DirectTopic.addressed(content, destination), context.sealer()));
        return id;
    }

    /** Sets which delivery outcomes are logged. */
    void log(Arn arn, Feedback.Channel channel) {
        Topic topic = open(arn);
        topic.configure(SETTINGS.with(Feedback.attributesForDevices(channel)));
    }

    void delete(Arn arn) {
        topics.delete(arn);
    }

    private Topic open(Arn arn) {
        if (topics.find(arn) == null) {
            topics.create(arn, Map.of(), Tags.of(Map.of()));
            topics.require(arn)
                    .subscribers()
                    .subscribe(new Subscribers.Request(
                            DirectTopic.subscriptionOf(arn).id(),
                            new Endpoint(protocolOf(arn), "direct"),
                            Caller.root(arn.account(), arn.region()),
                            Map.of()));
        }
        return topics.require(arn);
    }

    private static Protocol protocolOf(Arn arn) {
        return DirectTopic.isForSms(arn) ? Protocol.SMS : Protocol.APPLICATION;
    }
}
