package io.belfry.api.sns;

import io.belfry.api.Access;
import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.broker.topic.ArchivePolicy;
import io.belfry.broker.topic.TopicInfo;
import io.belfry.broker.topic.TopicView;
import io.belfry.common.wire.Result;
import io.belfry.delivery.Envelopes;
import io.belfry.policy.retry.TopicDeliveryPolicy;
import io.vertx.core.Future;
import java.util.LinkedHashMap;
import java.util.Map;

final class GetTopicAttributes implements Action {
    @Override
    public Future<Result> handle(Call call) {
        TopicView topic = Sns.topic(call, Access.Reach.SHAREABLE_AND_ROOT);
        TopicInfo info = topic.info();
        Map<String, String> all = new LinkedHashMap<>(info.settings().attributes());
        all.put("TopicArn", info.arn().toString());
        all.put("Owner", info.arn().account());
        all.put("Policy", info.effectivePolicy().json());
        all.put(
                "EffectiveDeliveryPolicy",
                TopicDeliveryPolicy.effectiveJson(info.settings().deliveryPolicy()));
        all.put("SubscriptionsConfirmed", Integer.toString(topic.confirmedCount()));
        all.put("SubscriptionsPending", Integer.toString(topic.pendingCount()));
        all.put("SubscriptionsDeleted", Integer.toString(topic.cancelled().size()));
        if (info.arn().isFifo()) {
            all.put("FifoTopic", "true");
        }
        ArchivePolicy archive = info.settings().archive();
        if (archive != null) {
            long beginning = Math.max(info.archivingSinceMillis(), call.nowMillis() - archive.retentionMillis());
            all.put((info.arn().isFifo() ? "" : "Belfry.") + "BeginningArchiveTime", Envelopes.timestamp(beginning));
        }
        return Future.succeededFuture(out -> out.textMap(Sns.ATTRIBUTES, all));
    }
}
