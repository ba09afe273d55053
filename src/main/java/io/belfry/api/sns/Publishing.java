package io.belfry.api.sns;

import io.belfry.api.Access;
import io.belfry.api.Call;
import io.belfry.api.KmsAccess;
import io.belfry.broker.shard.ShardAway;
import io.belfry.broker.topic.TopicView;
import io.belfry.common.crypto.KeyWrap;
import io.belfry.common.meter.TopicCount;
import io.belfry.common.wire.Result;
import io.belfry.model.ApiException;
import io.belfry.model.Arn;
import io.belfry.model.ErrorCode;
import io.vertx.core.Future;
import org.jspecify.annotations.Nullable;

/** What Publish and PublishBatch share: who may publish, whether there is room, and counting the refusals. */
final class Publishing {
    @FunctionalInterface
    interface Step {
        /** @param keyWrap null unless the topic has a KMS key */
        Future<Result> run(TopicView topic, @Nullable KeyWrap keyWrap);
    }

    private Publishing() {}

    static Future<Result> to(Call call, Arn arn, Step publish) {
        call.requireHere(arn);
        TopicView topic = Sns.find(call, arn);
        try {
            Sns.authorized(call, Publish.PERMISSION, Access.Reach.SHAREABLE, topic);
            call.backend().disk().requireRoomInTopic(arn);
            call.backend().keptBudget().requireRoom(arn);
            return KmsAccess.writing(
                            call, arn, topic.info().settings().kmsKeyId(), keyWrap -> publish.run(topic, keyWrap))
                    .onFailure(fault -> count(call, arn, fault));
        } catch (ApiException refusal) {
            count(call, arn, refusal);
            throw refusal;
        }
    }

    private static void count(Call call, Arn topic, Throwable fault) {
        boolean retryable = fault instanceof ApiException refusal && refusal.code() == ErrorCode.SERVICE_UNAVAILABLE;
        if (!(fault instanceof ShardAway) && call.catalog().topics().get(topic) != null) {
            call.catalog()
                    .localMeters()
                    .topic(topic)
                    .own()
                    .add(retryable ? TopicCount.THROTTLED : TopicCount.PUBLISH_ERRORS, 1);
        }
    }
}
