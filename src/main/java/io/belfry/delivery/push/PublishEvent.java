package io.belfry.delivery.push;

import io.belfry.broker.kms.KmsCaller;
import io.belfry.broker.kms.KmsRefusal;
import io.belfry.broker.shard.RemoteStep;
import io.belfry.broker.shard.ShardState;
import io.belfry.broker.state.ShardContext;
import io.belfry.broker.topic.Notices;
import io.belfry.broker.topic.Outcome;
import io.belfry.broker.topic.Topic;
import io.belfry.model.Arn;
import io.belfry.model.Content;
import io.belfry.model.Ids;
import io.belfry.storage.Body;
import io.belfry.storage.LockedBody;
import org.jspecify.annotations.Nullable;

/** Publishes a platform application's event to the topic that is configured for it. */
record PublishEvent(Arn arn, @Nullable String subject, byte[] text) implements RemoteStep<Outcome> {
    @Override
    public Outcome run(ShardState state) {
        Topic topic = state.topics().find(arn);
        if (topic == null) {
            return new Outcome.Rejected("the event topic " + arn + " does not exist");
        }
        ShardContext context = state.context();
        Content event = Notices.of(
                arn, topic.info().settings(), Ids.random(context.random()), context.wallTime(), subject, text);
        String kmsKeyId = topic.info().settings().kmsKeyId();
        Body body;
        try {
            body = kmsKeyId == null
                    ? Body.seal(event, context.sealer())
                    : LockedBody.under(
                            state.kmsCipher().keyToWrite(kmsKeyId, arn, KmsCaller.sns(arn, arn, context.wallTime())),
                            event);
        } catch (KmsRefusal refusal) {
            String reason = "the key of the event topic " + arn + " cannot be used: " + refusal.getMessage();
            return refusal.isTransient() ? new Outcome.Retry(reason) : new Outcome.Rejected(reason);
        }
        topic.publish(body);
        return Outcome.DELIVERED;
    }
}
