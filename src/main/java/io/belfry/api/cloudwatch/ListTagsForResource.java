package io.belfry.api.cloudwatch;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.common.wire.Result;
import io.belfry.model.Arn;
import io.belfry.monitoring.alarms.Alarm;
import io.vertx.core.Future;

final class ListTagsForResource implements Action {
    @Override
    public Future<Result> handle(Call call) {
        Arn arn = CloudWatch.resource(call);
        return call.backend().monitor().withAlarms(alarms -> {
            Alarm alarm = alarms.find(arn);
            if (alarm == null) {
                throw CloudWatch.noSuchResource();
            }
            return out -> out.structs(CloudWatch.TAGS, alarm.tags().pairs().entrySet(), (tag, pair) -> {
                tag.text("Key", pair.getKey());
                tag.text("Value", pair.getValue());
            });
        });
    }
}
