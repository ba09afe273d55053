package io.belfry.api.cloudwatch;

import static java.util.Objects.requireNonNullElse;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.api.Page;
import io.belfry.common.wire.ListField;
import io.belfry.common.wire.Output;
import io.belfry.common.wire.Params;
import io.belfry.common.wire.Result;
import io.belfry.model.Arn;
import io.belfry.monitoring.alarms.AlarmEvent;
import io.belfry.monitoring.metrics.Inputs;
import io.vertx.core.Future;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Predicate;

final class DescribeAlarmHistory implements Action {
    @Override
    public Future<Result> handle(Call call) {
        Params params = call.params();
        String prefix = CloudWatch.alarm(call, requireNonNullElse(params.text("AlarmName"), ""))
                .toString();
        if (params.text("AlarmName") != null) {
            CloudWatch.authorized(call, Arn.parse(prefix));
        }
        Comparator<String> order =
                CloudWatch.isAscending(params) ? Comparator.naturalOrder() : Comparator.reverseOrder();
        String from = CloudWatch.pageStart(call, "");
        int size = Inputs.upTo(CloudWatch.MAX_RECORDS, params, "MaxRecords");
        Predicate<AlarmEvent> wanted = filter(params);
        return call.backend().monitor().withAlarms(alarms -> {
            NavigableMap<String, AlarmEvent> first = new TreeMap<>(order);
            alarms.history(prefix, event -> {
                if (wanted.test(event) && (from.isEmpty() || order.compare(position(event), from) >= 0)) {
                    first.put(position(event), event);
                    if (first.size() > size + 1) {
                        first.pollLastEntry();
                    }
                }
            });
            Page<AlarmEvent> page = Page.of(first.values().iterator(), size, DescribeAlarmHistory::position);
            return out -> {
                out.structs(ListField.nested("AlarmHistoryItems"), page.items(), DescribeAlarmHistory::write);
                out.text("NextToken", page.nextToken());
            };
        });
    }

    private static Predicate<AlarmEvent> filter(Params params) {
        boolean any = CloudWatch.wantsMetricAlarms(params);
        String name = params.text("AlarmName");
        String typeName = params.text("HistoryItemType");
        AlarmEvent.Type type =
                typeName == null ? null : Inputs.choice(AlarmEvent.Type.values(), typeName, "HistoryItemType");
        long start = requireNonNullElse(params.timestamp("StartDate"), Long.MIN_VALUE);
        long end = requireNonNullElse(params.timestamp("EndDate"), Long.MAX_VALUE);
        return event -> any
                && (name == null || name.equals(event.alarmName()))
                && (type == null || type == event.type())
                && event.timeMillis() >= start
                && event.timeMillis() <= end;
    }

    private static String position(AlarmEvent event) {
        return HexFormat.of().toHexDigits(event.timeMillis()) + event.alarmName();
    }

    private static void write(Output out, AlarmEvent event) {
        out.text("AlarmName", event.alarmName());
        out.text("AlarmType", "MetricAlarm");
        out.timestamp("Timestamp", event.timeMillis());
        out.text("HistoryItemType", event.type().awsName());
        out.text("HistorySummary", event.summary());
        out.text("HistoryData", event.data());
    }
}
