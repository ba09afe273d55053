package io.belfry.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.common.wire.ListField;
import io.belfry.common.wire.Output;
import io.belfry.model.Arn;
import io.belfry.model.Digests;
import io.belfry.monitoring.metrics.Metric;
import io.belfry.monitoring.metrics.MetricQuery;
import io.belfry.monitoring.metrics.MetricStat;
import io.belfry.monitoring.metrics.Series;
import io.belfry.monitoring.metrics.Statistic;
import java.util.List;

/** One of the alarms that nearly every topic should have. */
record UsualAlarm(Watch watch, Arn resource) {
    private static final int MAX_RESOURCE_NAME = 200;
    /**
     * The rise, since the previous period, in filtered-out copies per published message. Periods with few messages are
     * ignored.
     */
    private static final String FILTERED_JUMP = "DIFF(IF(published >= 10, filtered / published))";

    enum Watch {
        FAILURES("failures", "A delivery from this topic failed."),
        DEAD_LETTERS("dead-letters", "This dead-letter queue holds a message."),
        FILTERED("filtered", "Filters stop many more of this topic's messages than they just did.");

        private final String suffix;
        private final String description;

        Watch(String suffix, String description) {
            this.suffix = suffix;
            this.description = description;
        }
    }

    String name() {
        String own = resource.resource();
        if (own.length() > MAX_RESOURCE_NAME) {
            own = own.substring(0, MAX_RESOURCE_NAME)
                    + '-'
                    + Digests.sha256Hex(own.getBytes(UTF_8)).substring(0, 16);
        }
        return "belfry/" + own + '/' + watch.suffix;
    }

    /** Writes the parameters of PutMetricAlarm. */
    void writeTo(Output out, Arn notified, int period) {
        out.text("AlarmName", name());
        out.text("AlarmDescription", watch.description);
        out.texts(ListField.nested("AlarmActions"), List.of(notified.toString()));
        out.number("EvaluationPeriods", 1);
        out.text("ComparisonOperator", "GreaterThanOrEqualToThreshold");
        out.text("TreatMissingData", "notBreaching");
        out.decimal("Threshold", watch == Watch.FILTERED ? 0.5 : 1);
        switch (watch) {
            case FAILURES -> writeSingle(out, Metric.FAILED, Statistic.SUM, period);
            case DEAD_LETTERS -> writeSingle(out, Metric.VISIBLE, Statistic.MAXIMUM, period);
            case FILTERED ->
                out.structs(
                        ListField.nested("Metrics"),
                        List.of(
                                sum("published", Metric.PUBLISHED, period),
                                sum("filtered", Metric.FILTERED, period),
                                new MetricQuery("jump", null, FILTERED_JUMP, null, true, null)),
                        (member, query) -> query.writeTo(member));
        }
    }

    private void writeSingle(Output out, Metric metric, Statistic statistic, int period) {
        new Series(resource, metric).id().writeTo(out);
        out.text("Statistic", statistic.awsName());
        out.number("Period", period);
    }

    private MetricQuery sum(String id, Metric metric, int period) {
        return new MetricQuery(
                id,
                new MetricStat(new Series(resource, metric).id(), period, Statistic.SUM, null),
                null,
                null,
                false,
                null);
    }
}
