package io.belfry.api.sns;

import static java.util.Objects.requireNonNullElse;

import io.belfry.api.Access;
import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.broker.topic.TopicView;
import io.belfry.common.wire.Result;
import io.vertx.core.Future;
import java.util.Map;

final class SetTopicAttributes implements Action {
    @Override
    public Future<Result> handle(Call call) {
        TopicView view = Sns.topic(call, Access.Reach.SHAREABLE_AND_ROOT);
        String name = Sns.required(call.params(), "AttributeName");
        String value = requireNonNullElse(call.params().text("AttributeValue"), "");
        call.permit().note(name);
        return Sns.change(call, view, Result.NONE, topic -> {
            call.links()
                    .requireForAttributes(
                            topic.info().arn(), topic.info().settings().attributes(), Map.of(name, value));
            Sns.setAttribute(topic, name, value);
        });
    }
}
