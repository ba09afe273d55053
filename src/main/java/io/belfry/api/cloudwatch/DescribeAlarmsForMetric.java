package io.belfry.api.cloudwatch;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.common.wire.Params;
import io.belfry.common.wire.Result;
import io.belfry.monitoring.alarms.Alarm;
import io.belfry.monitoring.metrics.MetricId;
import io.belfry.monitoring.metrics.MetricStat;
import io.vertx.core.Future;
import java.util.List;
import java.util.function.Predicate;

/** As on AWS, it leaves out alarms on expressions. */
final class DescribeAlarmsForMetric implements Action {
    @Override
    public Future<Result> handle(Call call) {
        Params params = call.params();
        MetricId metric = MetricId.read(params);
        String statistic =
                params.text("Statistic") != null ? params.text("Statistic") : params.text("ExtendedStatistic");
        Integer period = params.integer("Period");
        String unit = params.text("Unit");
        Predicate<Alarm> wanted = alarm -> {
            MetricStat own = alarm.definition().single();
            return own != null
                    && own.metric().equals(metric)
                    && (statistic == null || statistic.equals(own.statistic().awsName()))
                    && (period == null || period == own.period())
                    && (unit == null || unit.equals(own.unit()));
        };
        return call.backend().monitor().withAlarms(alarms -> {
            List<Alarm> found = alarms.list(CloudWatch.alarm(call, "").toString()).stream()
                    .filter(wanted)
                    .toList();
            return out -> out.structs(CloudWatch.METRIC_ALARMS, found, (member, alarm) -> alarm.writeTo(member));
        });
    }
}
