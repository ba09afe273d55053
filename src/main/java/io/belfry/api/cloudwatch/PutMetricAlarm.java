package io.belfry.api.cloudwatch;

import static java.util.Objects.requireNonNullElse;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.common.wire.Params;
import io.belfry.common.wire.Result;
import io.belfry.model.Tags;
import io.belfry.monitoring.alarms.Alarm;
import io.belfry.monitoring.alarms.AlarmDefinition;
import io.vertx.core.Future;

final class PutMetricAlarm implements Action {
    @Override
    public Future<Result> handle(Call call) {
        Params params = call.params();
        AlarmDefinition definition = new AlarmDefinition(
                params, call.caller().account(), call.caller().region());
        CloudWatch.authorized(call, definition.arn());
        boolean actionsEnabled = requireNonNullElse(params.flag("ActionsEnabled"), true);
        Tags tags = CloudWatch.withGivenTags(Tags.NONE, params);
        return CloudWatch.change(call, Result.NONE, alarms -> {
            Alarm old = alarms.find(definition.arn());
            boolean turnsOn = old != null && actionsEnabled && !old.actionsEnabled();
            CloudWatch.requireActions(call, definition, old == null || turnsOn ? null : old.definition());
            alarms.put(definition, actionsEnabled, tags);
        });
    }
}
