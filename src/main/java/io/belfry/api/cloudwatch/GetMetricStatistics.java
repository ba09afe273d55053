package io.belfry.api.cloudwatch;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.common.wire.ListField;
import io.belfry.common.wire.Params;
import io.belfry.common.wire.Result;
import io.belfry.model.ErrorCode;
import io.belfry.monitoring.metrics.Inputs;
import io.belfry.monitoring.metrics.MetricHistory;
import io.belfry.monitoring.metrics.MetricId;
import io.belfry.monitoring.metrics.MetricStat;
import io.belfry.monitoring.metrics.Series;
import io.belfry.monitoring.metrics.Statistic;
import io.belfry.monitoring.metrics.Tally;
import io.belfry.monitoring.metrics.TimeRange;
import io.vertx.core.Future;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

final class GetMetricStatistics implements Action {
    private static final int MAX_POINTS = 1440;
    private static final ListField DATAPOINTS = ListField.nested("Datapoints");

    @Override
    public Future<Result> handle(Call call) {
        Params params = call.params();
        MetricId metric = MetricId.read(params);
        int period = Inputs.period(params);
        Set<Statistic> statistics = statistics(params);
        TimeRange timeRange = CloudWatch.timeRange(call, period);
        long points = (timeRange.end() - timeRange.origin()) / (period * 1000L);
        if (points > MAX_POINTS) {
            throw ErrorCode.INVALID_PARAMETER_COMBINATION.with(
                    "You have requested up to " + points + " datapoints, which exceeds the limit of " + MAX_POINTS
                            + ". Use a longer Period or a shorter range.");
        }
        Series series = new MetricStat(metric, period, Statistic.SUM, MetricStat.readUnit(params))
                .resolve(call.caller().account(), call.caller().region());
        if (series == null) {
            return Future.succeededFuture(answer(metric, Map.of(), statistics, ""));
        }
        return call.backend()
                .monitor()
                .withHistory(history -> answer(
                        metric,
                        history.read(List.of(new MetricHistory.Request(series, period, timeRange)))
                                .get(0),
                        statistics,
                        series.metric().unit()));
    }

    private static Set<Statistic> statistics(Params params) {
        if (!params.texts(ListField.nested("ExtendedStatistics")).isEmpty()) {
            throw ErrorCode.INVALID_PARAMETER_VALUE.with("Belfry does not support percentiles.");
        }
        Set<Statistic> statistics = EnumSet.noneOf(Statistic.class);
        for (String name : params.texts(ListField.nested("Statistics"))) {
            statistics.add(Inputs.choice(Statistic.values(), name, "Statistics"));
        }
        if (statistics.isEmpty()) {
            throw ErrorCode.INVALID_PARAMETER_COMBINATION.with("Must specify either Statistics or ExtendedStatistics.");
        }
        return statistics;
    }

    private static Result answer(MetricId metric, Map<Long, Tally> periods, Set<Statistic> statistics, String unit) {
        return out -> {
            out.text("Label", metric.name());
            out.structs(DATAPOINTS, periods.entrySet(), (point, period) -> {
                point.timestamp("Timestamp", period.getKey());
                statistics.forEach(statistic -> point.decimal(statistic.awsName(), statistic.of(period.getValue())));
                point.text("Unit", unit);
            });
        };
    }
}
