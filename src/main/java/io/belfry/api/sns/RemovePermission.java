package io.belfry.api.sns;

import io.belfry.api.Access;
import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.broker.topic.TopicView;
import io.belfry.common.wire.Result;
import io.vertx.core.Future;

final class RemovePermission implements Action {
    @Override
    public Future<Result> handle(Call call) {
        TopicView view = Sns.topic(call, Access.Reach.SHAREABLE_AND_ROOT);
        String label = Sns.required(call.params(), "Label");
        return Sns.change(
                call,
                view,
                Result.NONE,
                topic -> Sns.setAttribute(
                        topic,
                        "Policy",
                        topic.info().effectivePolicy().withoutStatement(label).json()));
    }
}
