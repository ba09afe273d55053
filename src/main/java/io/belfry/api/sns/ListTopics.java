package io.belfry.api.sns;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.api.Page;
import io.belfry.broker.topic.DirectTopic;
import io.belfry.common.wire.ListField;
import io.belfry.common.wire.Result;
import io.vertx.core.Future;
import java.util.Iterator;

final class ListTopics implements Action {
    private static final ListField TOPICS = ListField.nested("Topics");

    @Override
    public Future<Result> handle(Call call) {
        String prefix = call.caller().own("sns", "").toString();
        Iterator<String> arns = call.catalog().topics().list(prefix, Sns.pageStart(call, prefix)).stream()
                .filter(topic -> !DirectTopic.is(topic.info().arn()))
                .map(topic -> topic.info().arn().toString())
                .iterator();
        Page<String> page = Page.of(arns, Sns.PAGE_SIZE, arn -> arn);
        return Future.succeededFuture(out -> {
            out.structs(TOPICS, page.items(), (topic, arn) -> topic.text("TopicArn", arn));
            out.text("NextToken", page.nextToken());
        });
    }
}
