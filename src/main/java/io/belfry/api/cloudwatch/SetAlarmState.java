package io.belfry.api.cloudwatch;

import static java.util.Objects.requireNonNullElse;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.common.wire.Params;
import io.belfry.common.wire.Result;
import io.belfry.model.Arn;
import io.belfry.model.ErrorCode;
import io.belfry.model.InvalidDocumentException;
import io.belfry.model.Json;
import io.belfry.monitoring.alarms.Alarm;
import io.belfry.monitoring.alarms.AlarmState;
import io.belfry.monitoring.metrics.Inputs;
import io.vertx.core.Future;

final class SetAlarmState implements Action {
    private static final int MAX_REASON_LENGTH = 1023;
    private static final int MAX_DATA_LENGTH = 4000;

    @Override
    public Future<Result> handle(Call call) {
        Params params = call.params();
        String name = Inputs.name(params, "AlarmName");
        Arn arn = CloudWatch.authorized(call, CloudWatch.alarm(call, name));
        AlarmState state = Inputs.choice(AlarmState.values(), params.text("StateValue"), "StateValue");
        String reason = Inputs.required(Inputs.text(params, "StateReason", MAX_REASON_LENGTH), "StateReason");
        String data = Inputs.text(params, "StateReasonData", MAX_DATA_LENGTH);
        try {
            Json.parse(requireNonNullElse(data, ""));
        } catch (InvalidDocumentException e) {
            throw ErrorCode.INVALID_FORMAT.with("The parameter StateReasonData is not JSON: " + e.getMessage());
        }
        return CloudWatch.change(call, Result.NONE, alarms -> {
            Alarm alarm = alarms.find(arn);
            if (alarm != null && alarm.actionsEnabled()) {
                // Those of every state, since the next evaluation changes the state once more.
                CloudWatch.requireActions(call, alarm.definition(), null);
            }
            if (!alarms.setState(arn, state, reason, data)) {
                throw ErrorCode.ALARM_NOT_FOUND.with("There is no alarm named " + name + ".");
            }
        });
    }
}
