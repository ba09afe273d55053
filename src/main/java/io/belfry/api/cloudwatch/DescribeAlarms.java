package io.belfry.api.cloudwatch;

import static java.util.Objects.requireNonNullElse;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.api.Page;
import io.belfry.common.wire.ListField;
import io.belfry.common.wire.Params;
import io.belfry.common.wire.Result;
import io.belfry.model.Arn;
import io.belfry.model.ErrorCode;
import io.belfry.monitoring.alarms.Alarm;
import io.belfry.monitoring.alarms.AlarmState;
import io.belfry.monitoring.metrics.Inputs;
import io.vertx.core.Future;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

final class DescribeAlarms implements Action {
    @Override
    public Future<Result> handle(Call call) {
        Params params = call.params();
        Set<Arn> named = Set.copyOf(CloudWatch.namedAlarms(call));
        String namePrefix = requireNonNullElse(params.text("AlarmNamePrefix"), "");
        if (!named.isEmpty() && !namePrefix.isEmpty()) {
            throw ErrorCode.INVALID_PARAMETER_COMBINATION.with(
                    "AlarmNames and AlarmNamePrefix cannot be given together.");
        }
        String prefix = CloudWatch.alarm(call, namePrefix).toString();
        String from = CloudWatch.pageStart(call, prefix);
        int size = Inputs.upTo(CloudWatch.MAX_RECORDS, params, "MaxRecords");
        Predicate<Alarm> wanted = filter(params).and(alarm -> named.isEmpty() || named.contains(alarm.arn()));
        return call.backend().monitor().withAlarms(alarms -> {
            Page<Alarm> page = Page.of(
                    alarms.list(prefix).stream()
                            .filter(alarm -> alarm.arn().toString().compareTo(from) >= 0)
                            .filter(wanted)
                            .iterator(),
                    size,
                    alarm -> alarm.arn().toString());
            return out -> {
                out.structs(CloudWatch.METRIC_ALARMS, page.items(), (member, alarm) -> alarm.writeTo(member));
                out.texts(ListField.nested("CompositeAlarms"), List.of());
                out.text("NextToken", page.nextToken());
            };
        });
    }

    private static Predicate<Alarm> filter(Params params) {
        // Only composite alarms have parents or children.
        if (!CloudWatch.wantsMetricAlarms(params)
                || params.text("ChildrenOfAlarmName") != null
                || params.text("ParentsOfAlarmName") != null) {
            return alarm -> false;
        }
        String stateName = params.text("StateValue");
        AlarmState state = stateName == null ? null : Inputs.choice(AlarmState.values(), stateName, "StateValue");
        String action = params.text("ActionPrefix");
        return alarm -> (state == null || alarm.status().state() == state)
                && (action == null
                        || Arrays.stream(AlarmState.values())
                                .flatMap(entered -> alarm.definition().topicsFor(entered).stream())
                                .anyMatch(topic -> topic.toString().startsWith(action)));
    }
}
