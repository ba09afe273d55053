package io.belfry.monitoring.metrics;

import io.belfry.common.wire.Output;
import io.belfry.common.wire.Params;
import org.jspecify.annotations.Nullable;

/**
 * AWS's MetricStat: one statistic of one metric.
 *
 * @param period in seconds
 */
public record MetricStat(
        MetricId metric,
        int period,
        Statistic statistic,
        @Nullable String unit) {

    static MetricStat read(Params params) {
        return new MetricStat(
                MetricId.read(Inputs.required(params.struct("Metric"), "MetricStat.Metric")),
                Inputs.period(params),
                Inputs.choice(Statistic.values(), params.text("Stat"), "Stat"),
                readUnit(params));
    }

    public static @Nullable String readUnit(Params params) {
        return Inputs.text(params, "Unit", Inputs.MAX_NAME_LENGTH);
    }

    void writeTo(Output out) {
        out.struct("Metric", metric::writeTo);
        out.number("Period", period);
        out.text("Stat", statistic.awsName());
        out.text("Unit", unit);
    }

    /** Null if there can be no data. As on AWS, a unit only filters the data and never converts it. */
    public @Nullable Series resolve(String account, String region) {
        Series series = metric.resolve(account, region);
        return series == null || unit == null || unit.equals(series.metric().unit()) ? series : null;
    }
}
